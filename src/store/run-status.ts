// The console bundles this for the browser, so it imports nothing.

export const RUN_STATUSES = ["running", "waiting", "stalled", "completed", "rejected", "expired", "cancelled"] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export function hasEnded(status: RunStatus): boolean {
  return status !== "running" && status !== "waiting" && status !== "stalled";
}

/** The cause of a stall that holds a run from a backup. */
export const RESTORED = "restored";
