import type { KnownBlock } from "@slack/web-api";
import type { StalledRun } from "../../runtime/stalled.js";
import type { Run } from "../../store/runs.js";
import { usageOf } from "../../workflow/form.js";
import { type Command, MAIN_COMMAND } from "../commands.js";
import { button, context, type Message, mention, problem, safe, say, section, when } from "./blocks.js";
import { stallBlocks } from "./card.js";

export const STALLED_PER_PAGE = 10;

export function help(commands: readonly Command[]): Message {
  const workflows = commands
    .slice(0, 30)
    .map(({ command, form, description }) =>
      context(`\`${command} ${safe(usageOf(form), 100)}\`  ${safe(description)}`),
    );
  const own = [
    ["run NAME …", "start a workflow by its name"],
    ["show RUN", "see where a run stands; its id is on its card"],
    ["retry RUN", "try a stalled run again"],
    ["cancel RUN", "end a run that you started"],
    ["stalled", "list stalled and long-waiting runs (admins)"],
  ];
  return say(
    "*Start a workflow.* A command with no text opens a form.",
    ...workflows,
    section(
      "*Review* with a card's buttons, or in its thread: `approve` approves, `reject: why` rejects, a reply that starts with `//` or a mention is discussion, and anything else is feedback for the next version.",
    ),
    section("*Look after runs.*"),
    context(own.map(([usage, meaning]) => `\`${MAIN_COMMAND} ${usage}\`  ${meaning}`).join("\n")),
  );
}

export function stalledList(stalled: StalledRun[]): Message {
  if (stalled.length === 0) return say("No run is stalled, and none has waited for long.");
  const rows = stalled.slice(0, STALLED_PER_PAGE).map(({ run, cause, message, since }): KnownBlock => {
    const text = `*${safe(run.title || run.workflow, 80)}*  ·  ${run.workflow} \`${run.id}\`  ·  ${mention(run.requester)}\nSince ${when(Date.parse(since))}: ${problem(message)}`;
    return { ...section(text), ...(cause !== "unanswered" && { accessory: button("retry", "Retry", run.id) }) };
  });
  const more =
    stalled.length > rows.length ? [context("There are more. `countersign runs list --stalled` lists them all.")] : [];
  return say("*Runs that need attention*, faults first:", ...rows, ...more);
}

export function runReport(run: Run, awaited: string[]): Message {
  const waiting = awaited.length > 0 ? ` for ${[...new Set(awaited)].slice(0, 5).join("; ")}` : "";
  return say(
    `*${safe(run.title || run.workflow)}* is ${run.status}${waiting}, since ${when(run.since)}.`,
    context(`${run.workflow} \`${run.id}\`  ·  Requested by ${mention(run.requester)}, ${when(run.createdAt)}`),
    ...stallBlocks(run),
  );
}
