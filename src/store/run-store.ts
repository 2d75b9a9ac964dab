import type { Database } from "./database.js";
import { Parts } from "./parts.js";

/** The database as one run uses it. */
export interface RunStore {
  db: Database;
  runId: string;
  parts: Parts;
}

export function runStore(db: Database, runId: string): RunStore {
  return { db, runId, parts: new Parts(db, runId) };
}
