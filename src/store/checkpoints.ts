import type { Checkpoint } from "../workflow/checkpoint.js";
import { sha256 } from "../workflow/json.js";
import { Damaged, type Statement } from "./database.js";
import type { History } from "./history.js";
import type { RunStore } from "./run-store.js";

export function saveCheckpoint(
  { runId, parts }: RunStore,
  step: number,
  at: number,
  checkpoint: Checkpoint,
  history?: History,
): Statement[] {
  const statements: Statement[] = [];
  const data = parts.pack(checkpoint, statements);
  const past = history ? parts.pack(history, statements) : null;
  statements.push({
    sql: "INSERT INTO checkpoints (run_id, step, at, data, checksum, history) VALUES (?, ?, ?, ?, ?, ?)",
    params: [runId, step, at, data, checksum(data), past],
  });
  return statements;
}

/** Exactly this step or an error: an older checkpoint would repeat work that people have already seen. */
export async function loadCheckpoint(
  { db, runId, parts }: RunStore,
  step: number,
): Promise<{ at: number; checkpoint: Checkpoint }> {
  const what = `Checkpoint ${step} of this run`;
  const [row] = await db.query<{ at: number; data: string; checksum: string }>(
    "SELECT at, data, checksum FROM checkpoints WHERE run_id = ? AND step = ?",
    [runId, step],
  );
  if (!row || row.checksum !== checksum(row.data)) throw new Damaged(what);
  return { at: row.at, checkpoint: await parts.unpack<Checkpoint>(row.data, what) };
}

function checksum(data: string): string {
  return sha256(data).slice(0, 16);
}
