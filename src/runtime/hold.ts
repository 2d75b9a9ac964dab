import pMap from "p-map";
import { isProgram } from "../review/programs.js";
import { Conflict } from "../store/database.js";
import {
  backupTakenAt,
  markAbandoned,
  markOverruled,
  resumeDeadlines,
  suspendRun,
  unmarkBackup,
} from "../store/restored.js";
import { eachRun } from "../store/run-lists.js";
import { type Hold, hasEnded, RESTORED } from "../store/runs.js";
import { CountersignError } from "../workflow/errors.js";
import { utc } from "./audit/scope.js";
import { auditWorkspace } from "./audit/workspace.js";
import type { Change } from "./change.js";
import type { Core } from "./core.js";
import { iso } from "./reports/views.js";
import { tellNotice } from "./work/notices.js";

const RUNS_AT_ONCE = 200;

/**
 * If the database is a backup, holds its unfinished runs, since each may have gone further than it shows. It must come
 * before any other work. The mark goes last, so what a crash leaves undone is done at the next start.
 */
export async function holdRestoredRuns({ db, ledger, clock, log }: Core): Promise<number> {
  const takenAt = await backupTakenAt(db);
  if (takenAt === undefined) return 0;
  let count = 0;
  const holdRun = ({ id }: { id: string }): Promise<void> =>
    ledger.change(id, async (change) => {
      // Another replica may have finished this, and be releasing runs already.
      if ((await backupTakenAt(db)) !== undefined) hold(change, takenAt);
    });
  for (const status of ["stalled", "running", "waiting"] as const)
    count += (await pMap(eachRun(db, { status }), holdRun, { concurrency: RUNS_AT_ONCE })).length;
  const event = { kind: "database.restored", facts: { takenAt: iso(takenAt), held: count } };
  await auditWorkspace(db, clock.now(), event, [unmarkBackup()]).catch((error) => {
    if (!(error instanceof Conflict)) throw error;
  });
  log.warn(event.facts, "This database is a backup, so its unfinished runs are held. See: runs list --stalled");
  return count;
}

function hold(change: Change, takenAt: number): void {
  const { id, status, since, stall, wakeAt } = change.run;
  if (hasEnded(status) || stall?.hold) return;
  // A server that was started too early may be in the middle of a step.
  change.run.fence = change.run.version;
  change.write(suspendRun(id, takenAt));
  stallAs(change, { takenAt, was: { status, since, stall, wakeAt } });
}

/** Records what a look-up has found. With no sign that it went on after the backup, a run that was waiting waits again. */
export function settleHold(change: Change, signs: string[]): void {
  const held = change.run.stall?.hold;
  if (!held || held.lookedUp) return;
  if (signs.length === 0 && held.was.status === "waiting") lift(change, held);
  else stallAs(change, { ...held, lookedUp: true }, signs);
}

/** A person has checked what happened after the backup, and lets the run go on from where the backup has it. */
export function release(change: Change, by: string): void {
  const { id, status, stall } = change.run;
  if (!stall?.hold) throw new CountersignError("not-held", `This run is not held after a restore: it is ${status}.`);
  change.write(markOverruled(id, change.now));
  lift(change, stall.hold, by);
}

/** For a held run that is being cancelled. Its cards are left as they are, and a word in the thread says so. */
export function abandon({ outbox }: Core, change: Change, by: string): void {
  // Only a person can find out what happened.
  if (isProgram(by)) change.refuseIfHeld();
  const { run, now } = change;
  change.write([markAbandoned(run.id, now)]);
  const text =
    "Countersign was restored from a backup, and an admin has closed this run. What it did before stands. It takes no more answers.";
  if (run.origin)
    change.write([
      outbox.put(tellNotice(run.id, `abandoned ${run.id}`, { text, to: "thread" }, outbox.nextPosition())),
    ]);
}

function lift(change: Change, { was }: Hold, by?: string): void {
  const { run, now } = change;
  run.stall = undefined;
  change.audit({ kind: "run.released", actor: by });
  change.write([resumeDeadlines(run.id, now)]);
  if (was.stall) change.stall(was.stall, was.wakeAt);
  else change.setStatus(was.status === "waiting" ? "waiting" : "running");
  run.since = was.since;
}

function stallAs(change: Change, hold: Hold, signs: string[] = []): void {
  const message = [
    `This run is held: the database was restored from a backup of ${utc(hold.takenAt - (hold.takenAt % 1000))},`,
    `when it was ${hold.was.status}, and it may have gone on since.`,
    ...signs,
    "An admin should cancel it if it was finished, and otherwise release it.",
  ].join(" ");
  change.stall({ cause: RESTORED, message, hold });
}
