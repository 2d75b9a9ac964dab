import type { Database } from "../store/database.js";
import { faultyMail } from "../store/mail.js";
import { findRun, listRuns, type Run } from "../store/runs.js";
import { iso, type RunSummary, summarise } from "./views.js";

/** A run that needs someone's attention, and why. */
export interface StalledRun {
  run: RunSummary;
  cause: string;
  message: string;
  since: string;
}

/** Faults first, then reviews that have waited since before `waitingBefore`; the oldest first in each. */
export async function listStalled(db: Database, waitingBefore: number, limit: number): Promise<StalledRun[]> {
  const found = new Map<string, StalledRun>();
  const add = (run: Run, since: number, { cause, message }: { cause: string; message: string }): void => {
    if (!found.has(run.id)) found.set(run.id, { run: summarise(run), cause, message, since: iso(since) });
  };

  for (const run of await listRuns(db, { status: "stalled", limit })) if (run.stall) add(run, run.since, run.stall);
  for (const fault of [...(await faultyMail(db, "outbox", limit)), ...(await faultyMail(db, "inbox", limit))]) {
    const run = await findRun(db, fault.runId);
    if (run) add(run, fault.since, fault);
  }
  const faults = [...found.values()].sort((a, b) => a.since.localeCompare(b.since));
  for (const run of await listRuns(db, { status: "waiting", limit })) {
    if (run.since <= waitingBefore) add(run, run.since, { cause: "unanswered", message: "Nobody has answered." });
  }
  return [...faults, ...[...found.values()].slice(faults.length)].slice(0, limit);
}
