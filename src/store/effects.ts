import type { Json } from "../workflow/json.js";
import type { Database, Statement } from "./database.js";
import type { RunStore } from "./run-store.js";

export interface Effect {
  /** Node, visit and name. */
  path: string;
  /** Counts the keys issued for it. Only a person raises it. */
  issue: number;
  /** `begun` means that the outcome is not known. */
  status: "begun" | "done" | "not-done";
  result?: Json;
}

export function saveEffect({ runId, parts }: RunStore, { path, issue, status, result }: Effect): Statement[] {
  const statements: Statement[] = [];
  const packed = result === undefined ? null : parts.pack(result, statements);
  statements.push({
    sql: `INSERT INTO effects (run_id, path, issue, status, result) VALUES (?, ?, ?, ?, ?)
          ON CONFLICT (run_id, path) DO UPDATE SET issue = excluded.issue, status = excluded.status, result = excluded.result`,
    params: [runId, path, issue, status, packed],
  });
  return statements;
}

export async function findEffect({ db, runId, parts }: RunStore, path: string): Promise<Effect | undefined> {
  const [row] = await db.query<Omit<Effect, "result"> & { result: string | null }>(
    "SELECT path, issue, status, result FROM effects WHERE run_id = ? AND path = ?",
    [runId, path],
  );
  return (
    row && { ...row, result: row.result === null ? undefined : await parts.unpack(row.result, `The result of ${path}`) }
  );
}

export function listEffects(db: Database, runId: string): Promise<Omit<Effect, "result">[]> {
  return db.query("SELECT path, issue, status FROM effects WHERE run_id = ? ORDER BY path", [runId]);
}
