import type { Database, Statement } from "./database.js";

/** What a caller's key was first used for. Digests can confirm a guess at the content, so this is erased with the run. */
export interface KeyUse {
  key: string;
  fingerprint: string;
  runId: string;
}

/** Conflicts if the key has been used. */
export function useKey({ key, fingerprint, runId }: KeyUse): Statement {
  return {
    sql: "INSERT INTO idempotency_keys (key, fingerprint, run_id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
    params: [key, fingerprint, runId],
    guard: true,
  };
}

export async function findKeyUse(db: Database, key: string): Promise<KeyUse | undefined> {
  const sql = 'SELECT key, fingerprint, run_id AS "runId" FROM idempotency_keys WHERE key = ?';
  return (await db.query<KeyUse>(sql, [key]))[0];
}
