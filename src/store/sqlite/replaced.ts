import type { RunStatus } from "../runs.js";
import { inspect } from "./files.js";

/** What the database that a restore replaced has recorded since the backup. */
export interface Since {
  runs: { id: string; status: RunStatus; step: number; effects: number }[];
  /** The names of tokens. */
  revoked: string[];
}

/** Nothing if the file cannot be read, which may be why it was replaced. */
export function readReplaced(path: string, takenAt: number): Since | undefined {
  const runs = `SELECT id, status, step, (SELECT COUNT(*) FROM effects WHERE run_id = id) AS effects
                FROM runs WHERE id IN (SELECT run_id FROM audit WHERE at >= ?)`;
  const revoked = "SELECT facts ->> 'name' FROM audit WHERE kind = 'token.revoked' AND at >= ?";
  try {
    return inspect(path, (db) => ({
      runs: db.prepare(runs).all(takenAt) as Since["runs"],
      revoked: db.prepare(revoked).pluck().all(takenAt) as string[],
    }));
  } catch {
    return undefined;
  }
}
