import stringWidth from "string-width";
import { reveal } from "../../markdown/invisible.js";
import type { StalledRun } from "../../runtime/reports/stalled.js";
import {
  type CheckpointSummary,
  iso,
  type OpenRequest,
  type RunSummary,
  type RunView,
} from "../../runtime/reports/views.js";
import type { AuditEntry } from "../../store/audit.js";
import { quoted } from "../shell.js";

const TITLE_LENGTH = 60;

export function runList(runs: RunSummary[]): string {
  if (runs.length === 0) return "There are no such runs.";
  const rows = runs.map((run) => [
    run.id,
    run.workflow,
    run.status,
    time(run.since),
    run.requester,
    shorten(run.title),
  ]);
  return table([["ID", "WORKFLOW", "STATUS", "SINCE", "REQUESTER", "TITLE"], ...rows]);
}

export function stalledList(stalled: StalledRun[]): string {
  if (stalled.length === 0) return "No run is stalled.";
  const rows = stalled.map(({ run, since, message, request, waitingFor, remedies }) => [
    run.id,
    run.workflow,
    time(since),
    shorten(run.title),
    request ? (waitingFor?.join(", ") ?? "any member") : "",
    remedies.join(", "),
    message,
  ]);
  const advice =
    'To mend a run: "runs retry ID" (to repeat, with --repeat-effect), "runs release ID" or "runs cancel ID" here, or the buttons under "/countersign show RUN" in Slack.';
  return `${table([["ID", "WORKFLOW", "SINCE", "TITLE", "WAITS FOR", "MEND", "WHY"], ...rows])}\n\n${advice}`;
}

export function checkpointList(checkpoints: CheckpointSummary[]): string {
  const rows = checkpoints.map(({ step, at, ready, waiting }) => [
    `${step}`,
    time(at),
    ready.join(" "),
    waiting.join(" "),
  ]);
  return table([["STEP", "AT", "READY", "WAITING"], ...rows]);
}

export function runReport(run: RunView, audit: AuditEntry[]): string {
  const { inputTokens, outputTokens, cost } = run.usage;
  const facts = Object.entries({
    Run: run.id,
    Workflow: run.workflow,
    Title: run.title,
    Requester: run.requester,
    Status: `${run.status} since ${time(run.since)}`,
    Why: run.stall?.message,
    "Next try": run.retryAt && time(run.retryAt),
    "Resumed from": run.parent,
    Tokens: `${inputTokens} in, ${outputTokens} out${cost > 0 ? `, costing ${cost.toFixed(4)}` : ""}`,
  }).flatMap(([label, value]) => (value ? [[label, value]] : []));
  return [
    table(facts),
    ...run.requests.map(requestReport),
    ...run.outputs.map(
      (output) => `Output\n${quoted(typeof output === "string" ? output : JSON.stringify(output, null, 2))}`,
    ),
    `Audit trail\n${table(audit.map(auditRow))}`,
  ].join("\n\n");
}

function requestReport({ id, kind, version, approvers, view }: OpenRequest): string {
  const fields = (view.fields ?? []).map(({ label, value }) => `${label}: ${value}`);
  const heading = `Open ${kind} ${id}, version ${version}${approvers ? `, for ${approvers.join(", ")}` : ""}`;
  return `${heading}\n${quoted([view.title, ...fields, view.body].filter(Boolean).join("\n"))}`;
}

function auditRow({ at, kind, actor = "", facts, content }: AuditEntry): string[] {
  // The digests are for machines, and `--json` has them.
  const { digest: _digest, content: _content, salt: _salt, ...details } = { ...facts, ...content };
  const text = Object.entries(details).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return [time(iso(at)), kind, actor, text.join(" ")];
}

function time(isoTime: string): string {
  return isoTime.replace(/\.\d+Z$/, "Z");
}

function shorten(title: string): string {
  const characters = [...title];
  return characters.length > TITLE_LENGTH ? `${characters.slice(0, TITLE_LENGTH - 1).join("")}…` : title;
}

/** One line to a row, whatever its cells hold. The last column is as wide as it needs to be. */
function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => reveal(cell.replace(/\s+/g, " "))));
  const widths = (cells[0] ?? [])
    .slice(0, -1)
    .map((_, column) => cells.reduce((widest, row) => Math.max(widest, stringWidth(row[column] ?? "")), 0));
  const padded = (cell: string, column: number): string => {
    const width = widths[column];
    return width === undefined ? cell : cell + " ".repeat(width - stringWidth(cell) + 2);
  };
  return cells.map((row) => row.map(padded).join("").trimEnd()).join("\n");
}
