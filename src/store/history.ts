import type { Route } from "../workflow/checkpoint.js";
import type { ModelExchange } from "../workflow/context.js";
import type { Json, JsonObject } from "../workflow/json.js";
import type { RunStore } from "./run-store.js";

/** One execution of a step, or one call that it made to a model. */
export type LogEntry = { at: number; ms: number; error?: string; paused?: true; span?: string; call?: ModelExchange };

/** What a finished task did, as far as no checkpoint says so. What is empty is left out. */
export type TaskRecord = Partial<Route> & {
  log?: LogEntry[];
  /** Absent if it went well. */
  ending?: "rejected" | "failed";
  sent?: Json[];
  outputs?: Json[];
  writes?: JsonObject;
};

/** By task: those that finished with one checkpoint. It is kept in that checkpoint's row. */
export type History = Record<string, TaskRecord>;

export async function loadHistory({ db, runId, parts }: RunStore, step: number): Promise<History> {
  const [row] = await db.query<{ history: string | null }>(
    "SELECT history FROM checkpoints WHERE run_id = ? AND step = ?",
    [runId, step],
  );
  return row?.history ? parts.unpack<History>(row.history, `The history of checkpoint ${step}`) : {};
}
