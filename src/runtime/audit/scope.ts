import { type AuditRow, chainRows, WORKSPACE } from "../../store/audit.js";
import { activeRuns, type Period } from "../../store/chains.js";
import type { Database } from "../../store/database.js";
import { findRun } from "../../store/runs.js";
import { CountersignError } from "../../workflow/errors.js";
import { UnknownRun } from "../ledger.js";
import { Slices } from "../work/slices.js";

const CHAINS_PER_TURN = 50;

/** One run, the runs that were active in a period, or with nothing set the whole record. */
export interface Scope extends Period {
  run?: string;
}

export async function checkScope(db: Database, { run, from, to }: Scope): Promise<void> {
  if (run !== undefined && (from ?? to) !== undefined) {
    throw new CountersignError("bad-scope", "An export is of one run or of a period, not both.");
  }
  if (from !== undefined && to !== undefined && from >= to) {
    throw new CountersignError("bad-scope", "The period ends before it begins.");
  }
  if (run !== undefined && !(await findRun(db, run))) throw new UnknownRun(run);
}

/**
 * Whole chains, since a part of one proves nothing. No snapshot is needed on a live database: chains only grow, and
 * the seals are read first, so every head that they name is there by the time its run is read.
 */
export async function* rowsIn(db: Database, { run, ...period }: Scope): AsyncGenerator<AuditRow> {
  yield* chainRows(db, run ?? WORKSPACE);
  if (run !== undefined) return;
  const slices = new Slices(CHAINS_PER_TURN);
  for await (const id of activeRuns(db, period)) {
    await slices.next();
    yield* chainRows(db, id);
  }
}

export function describeScope({ run, from, to }: Scope): string {
  if (run !== undefined) return `run ${run}`;
  const limits = [
    ...(from === undefined ? [] : [`from ${utc(from)}`]),
    ...(to === undefined ? [] : [`before ${utc(to)}`]),
  ];
  return limits.length > 0 ? `the runs active ${limits.join(" and ")}` : "all runs";
}

export function utc(time: number): string {
  return `${new Date(time).toJSON()}`.replace("T", " ").replace(/(?:\.000)?Z$/, " UTC");
}
