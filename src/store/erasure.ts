import type { Database, Statement } from "./database.js";
import { hasEnded, type Run } from "./runs.js";

/** The step of a run that has no checkpoint any more. */
export const FORGOTTEN_STEP = -1;

export function isForgotten({ step, status }: Pick<Run, "step" | "status">): boolean {
  return step === FORGOTTEN_STEP && hasEnded(status);
}

const RUN_TABLES = ["parts", "checkpoints", "notes", "requests", "involvement", "effects", "posts", "idempotency_keys"];

/** Deletes all that is kept for a run but its own row and the facts in its chain. */
export function eraseContent(runId: string): Statement[] {
  return [
    {
      // A reply that is not handled yet names no run, but waits in the lane of the message it answers.
      // The row stays so that a redelivery is recognised.
      sql: `UPDATE inbox SET payload = NULL, fault = NULL WHERE payload IS NOT NULL
            AND (run_id = ? OR lane IN (SELECT channel || ' ' || ts FROM posts WHERE run_id = ?))`,
      params: [runId, runId],
    },
    ...[
      "DELETE FROM outbox WHERE run_id = ?",
      "UPDATE audit SET content = NULL WHERE run_id = ? AND content IS NOT NULL",
      "UPDATE runs SET origin = NULL WHERE id = ?",
      ...RUN_TABLES.map((table) => `DELETE FROM ${table} WHERE run_id = ?`),
    ].map((sql) => ({ sql, params: [runId] })),
  ];
}

/** Mail that waits to be sent and names no run, such as a private note. It may quote any run. */
export async function countUnsentNotes(db: Database): Promise<number> {
  const [row] = await db.query<{ count: number }>("SELECT COUNT(*) AS count FROM outbox WHERE run_id IS NULL");
  return row?.count ?? 0;
}
