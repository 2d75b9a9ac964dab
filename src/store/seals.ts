import { type AuditRow, emptyHead, type Head, insertRow, WORKSPACE } from "./audit.js";
import type { Database, Statement } from "./database.js";

/** A run's last entry at the moment of sealing. */
export type SealedHead = Head & Pick<AuditRow, "at">;

export async function workspaceHead(db: Database): Promise<Head> {
  const sql = "SELECT run_id AS run, seq, hash FROM audit WHERE run_id = ? ORDER BY seq DESC LIMIT 1";
  return (await db.query<Head>(sql, [WORKSPACE]))[0] ?? emptyHead(WORKSPACE);
}

/** This chain has no run whose version could guard it: of two writers, the one that finds the place taken conflicts. */
export function insertWorkspaceRow(row: AuditRow): Statement {
  const { sql, params } = insertRow(row);
  return { sql: `${sql} ON CONFLICT DO NOTHING`, params, guard: true };
}

/** A trigger lists a run as unsealed whenever its chain grows. */
export function unsealedHeads(db: Database, afterRun: string, limit: number): Promise<SealedHead[]> {
  return db.query(
    `SELECT runs.id AS run, audit_count AS seq, audit.at, audit_head AS hash
     FROM unsealed CROSS JOIN runs CROSS JOIN audit
     WHERE unsealed.run_id > ? AND runs.id = unsealed.run_id AND audit.run_id = runs.id AND audit.seq = audit_count
     ORDER BY unsealed.run_id LIMIT ?`,
    [afterRun, limit],
  );
}

/** A run that has moved on since its head was read stays on the list. */
export function markSealed({ run, seq }: Head): Statement[] {
  return [
    // Waits for a commit of the run that is under way on another replica.
    { sql: "UPDATE runs SET fence = fence WHERE id = ?", params: [run] },
    {
      sql: "DELETE FROM unsealed WHERE run_id = ? AND (SELECT audit_count FROM runs WHERE id = ?) = ?",
      params: [run, run, seq],
    },
  ];
}
