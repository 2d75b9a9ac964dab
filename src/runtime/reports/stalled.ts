import { awaited } from "../../review/seats.js";
import type { Database } from "../../store/database.js";
import { faultyMail, firstInLane } from "../../store/mail.js";
import { openRequests } from "../../store/requests.js";
import { listRuns, type RunFilter } from "../../store/run-lists.js";
import { runStore } from "../../store/run-store.js";
import { findRun, type Run } from "../../store/runs.js";
import { EFFECT_UNKNOWN } from "../effects.js";
import { NO_APPROVER } from "../reviews/requests.js";
import { WEBHOOK_FAILED } from "../webhook.js";
import { iso, type RunSummary, summarise } from "./views.js";

export const UNANSWERED = "unanswered";
const AWAITING_CALLER = "awaiting-caller";
export const CARD_DELETED = "card-deleted";
export const CHANNEL_ARCHIVED = "channel-archived";
export const NOT_IN_CHANNEL = "not-in-channel";

export type Remedy =
  "nudge" | "reassign" | "apply-policy" | "retry" | "retry-all" | "repeat" | "repost" | "release" | "cancel";

/** A run that needs someone's attention: why, and what mends it. */
export interface StalledRun {
  run: RunSummary;
  cause: string;
  message: string;
  since: string;
  /** The open request, if there is one, and whom it waits for (absent: any full member). */
  request?: string;
  waitingFor?: string[];
  remedies: Remedy[];
}

interface Trouble {
  run: Run;
  cause: string;
  message: string;
  since: number;
  /** The run itself is fine, but its card cannot be shown. */
  undelivered?: boolean;
}

/** Faults first, then reviews that have waited since before `waitingBefore`; the oldest first in each. */
export async function listStalled(
  db: Database,
  waitingBefore: number,
  { offset = 0, limit, ...whose }: { offset?: number } & Pick<RunFilter, "program" | "workflow" | "limit">,
): Promise<StalledRun[]> {
  const end = offset + limit;
  const filter = { ...whose, limit: end };
  const faults: Trouble[] = [];
  for (const fault of [...(await faultyMail(db, "outbox", filter)), ...(await faultyMail(db, "inbox", filter))]) {
    const run = await findRun(db, fault.runId);
    if (run) faults.push({ ...fault, run, undelivered: true });
  }
  for (const run of await listRuns(db, { ...filter, status: "stalled" }))
    if (run.stall) faults.push({ ...run.stall, run, since: run.since });
  const waiting = (await listRuns(db, { ...filter, status: "waiting" })).filter(({ since }) => since <= waitingBefore);

  const byRun = new Map<string, Trouble>();
  for (const trouble of [...faults.sort((a, b) => a.since - b.since), ...waiting.map(unanswered)]) {
    if (!byRun.has(trouble.run.id)) byRun.set(trouble.run.id, trouble);
  }
  return Promise.all([...byRun.values()].slice(offset, end).map((trouble) => describeStalled(db, trouble)));
}

/** What holds one run up, if anything does. */
export async function troubleWith(db: Database, run: Run): Promise<StalledRun | undefined> {
  const fault = (await firstInLane(db, "outbox", run.id))?.fault;
  if (fault) return describeStalled(db, { ...fault, run, since: run.since, undelivered: true });
  if (run.stall) return describeStalled(db, { ...run.stall, run, since: run.since });
  return run.status === "waiting" ? describeStalled(db, unanswered(run)) : undefined;
}

function unanswered(run: Run): Trouble {
  return { run, cause: UNANSWERED, message: "Nobody has answered.", since: run.since };
}

async function describeStalled(
  db: Database,
  { run, cause, message, since, undelivered }: Trouble,
): Promise<StalledRun> {
  if (run.stall?.hold) {
    const { cause, message } = run.stall;
    return { run: summarise(run), cause, message, since: iso(run.since), remedies: ["release", "cancel"] };
  }
  const open = await openRequests(runStore(db, run.id));
  const request = open.find(({ blocked }) => blocked) ?? open[0];
  if (cause === UNANSWERED && !request) {
    const awaiting = "It waits for the program that started it. People owe it nothing.";
    return { run: summarise(run), cause: AWAITING_CALLER, message: awaiting, since: iso(since), remedies: ["cancel"] };
  }
  const waitingFor = request && awaited(request, run);
  const remedies = remediesFor(run.stall?.effect && !undelivered ? EFFECT_UNKNOWN : cause, undelivered).filter(
    (remedy) => !(request?.askOf && (remedy === "reassign" || remedy === "apply-policy")),
  );
  const partly =
    cause === UNANSWERED && request?.votes.length ? "It has some of its approvals, but not all." : undefined;
  return {
    run: summarise(run),
    cause,
    message: partly ?? message,
    since: iso(since),
    ...(request && { request: request.id, waitingFor }),
    remedies,
  };
}

function remediesFor(cause: string, undelivered = false): Remedy[] {
  if (undelivered && cause === WEBHOOK_FAILED) return [];
  if (undelivered && cause === CARD_DELETED) return ["repost", "cancel"];
  if (undelivered && (cause === CHANNEL_ARCHIVED || cause === NOT_IN_CHANNEL)) return ["repost", "retry", "cancel"];
  switch (cause) {
    case UNANSWERED:
      return ["nudge", "reassign", "apply-policy", "cancel"];
    case NO_APPROVER:
      return ["reassign", "apply-policy", "cancel"];
    case EFFECT_UNKNOWN:
      return ["repeat", "cancel"];
    case "changed-code":
    case "damaged":
      return ["retry", "cancel"];
    default:
      return ["retry", "retry-all", "cancel"];
  }
}
