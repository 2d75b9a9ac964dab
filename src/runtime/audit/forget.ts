import { auditOf } from "../../store/audit.js";
import { countUnsentNotes, eraseContent, FORGOTTEN_STEP, isForgotten } from "../../store/erasure.js";
import { lastMark, setMark } from "../../store/marks.js";
import { listRuns } from "../../store/run-lists.js";
import { hasEnded, RUN_STATUSES, type RunStatus } from "../../store/runs.js";
import { CountersignError } from "../../workflow/errors.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";

export const FORGOTTEN = "run.forgotten";
const RUNS_PER_COMMIT = 50;

type Books = Pick<Core, "db" | "ledger">;

/** Where the database may still hold what forgotten runs said. */
export interface Remains {
  /** Runs that share content with them through a resume. */
  copies: string[];
  /** Messages that are still to be sent and belong to no run. */
  unsentNotes: number;
}

/**
 * Erases the content of ended runs, then rewrites the database's files so that no trace of it is left.
 * Nothing is erased unless all have ended.
 */
export async function forgetRuns(books: Books, ids: string[], by: string): Promise<Remains> {
  const { db, ledger } = books;
  for (const id of ids) await ledger.change(id, refuseUnlessEnded);
  await Promise.all(ids.map((id) => ledger.change(id, (change) => forget(change, "request", by))));
  // Counted first: a note that is sent after the files were rewritten can leave traces in them.
  const unsentNotes = await countUnsentNotes(db);
  await db.scrub();
  return { copies: await copiesOf(books, ids), unsentNotes };
}

/** Erases the content of the runs that ended before a time, and returns their number. The files are not rewritten. */
export async function forgetOlderThan(books: Books, endedBefore: number): Promise<number> {
  let count = 0;
  for (const status of RUN_STATUSES.filter(hasEnded)) count += await forgetWithStatus(books, status, endedBefore);
  return count;
}

/** A mark says how far earlier calls came, so the runs that they forgot are not read again. */
async function forgetWithStatus({ db, ledger }: Books, status: RunStatus, endedBefore: number): Promise<number> {
  const mark = `forgotten ${status}`;
  let after = { since: (await lastMark(db, mark)) ?? 0, id: "" };
  for (let count = 0; ; ) {
    const page = (await listRuns(db, { status, after, limit: RUNS_PER_COMMIT })).filter(
      ({ since }) => since < endedBefore,
    );
    const last = page.at(-1);
    if (!last) return count;
    const due = page.filter((run) => !isForgotten(run));
    await Promise.all(due.map(({ id }) => ledger.change(id, (change) => forget(change, "retention"))));
    await db.commit([setMark(mark, last.since)]);
    count += due.length;
    after = last;
  }
}

async function copiesOf({ db, ledger }: Books, ids: string[]): Promise<string[]> {
  const relatives = new Set(ids);
  const copies: string[] = [];
  // A set's iterator also visits what is added meanwhile.
  for (const id of relatives) {
    if (!(await ledger.change(id, ({ run }) => isForgotten(run)))) copies.push(id);
    for (const { kind, facts } of await auditOf(db, id)) {
      const relative = (kind === "run.started" && facts.parent) || (kind === "run.resumed" && facts.child);
      if (typeof relative === "string") relatives.add(relative);
    }
  }
  return copies;
}

function refuseUnlessEnded({ run: { id, status } }: Change): void {
  if (hasEnded(status)) return;
  throw new CountersignError(
    "not-ended",
    `Run ${id} is ${status}. Only an ended run can be forgotten: cancel it first.`,
  );
}

function forget(change: Change, reason: "request" | "retention", by?: string): void {
  const { run } = change;
  if (!isForgotten(run)) change.audit({ kind: FORGOTTEN, actor: by, facts: { reason } });
  Object.assign(run, { step: FORGOTTEN_STEP, title: "", stall: undefined, origin: undefined });
  change.write(eraseContent(run.id));
}
