import type { Mail } from "../store/mail.js";

export const DEADLINES_LANE = "deadlines";

export type DeadlineNotice = { kind: "deadline"; event: "reminder" | "escalation" | "expiry"; request: string };

/** What the runtime asks its channel to tell people, through the outbox. */
export type Notice =
  /** Show the run as it now is. */
  { kind: "show-run" } | DeadlineNotice | { kind: "fault"; cause: string; message: string };

export function showRun(runId: string): Mail<Notice> {
  return { id: runId, lane: runId, position: 0, runId, payload: { kind: "show-run" } };
}

/** Faults of one kind share an entry, however many runs have them. */
export function faultNotice({ cause, message }: { cause: string; message: string }): Mail<Notice> {
  return { id: `fault ${cause}`, lane: `fault ${cause}`, position: 0, payload: { kind: "fault", cause, message } };
}
