import type { Database } from "./database.js";
import { Parts } from "./parts.js";
import { behindFence } from "./runs.js";

/** The database as one run uses it. */
export interface RunStore {
  db: Database;
  runId: string;
  parts: Parts;
  /** Set for the worker that drives the run. */
  fence?: number;
}

export function runStore(db: Database, runId: string): RunStore {
  return { db, runId, parts: new Parts(db, runId) };
}

/** The store of a worker, whose commits fail once another has taken the run over. */
export function fenced({ db, runId, parts }: RunStore, fence: number): RunStore {
  const guarded: Database = {
    query: (sql, params) => db.query(sql, params),
    commit: (statements) => db.commit([behindFence(runId, fence), ...statements]),
    scrub: () => db.scrub(),
    close: () => db.close(),
  };
  return { db: guarded, runId, parts, fence };
}
