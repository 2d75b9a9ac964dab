import type { Mail } from "../../store/mail.js";
import type { Run, RunStatus } from "../../store/runs.js";
import type { Telling } from "../../workflow/context.js";

export const DEADLINES_LANE = "deadlines";

export type DeadlineNotice = { kind: "deadline"; event: "reminder" | "escalation" | "expiry"; request: string };

export type TellNotice = { kind: "tell" } & Telling;

/** What the runtime asks its channel to tell people, through the outbox. */
export type Notice =
  /** Show the run as it now is. */
  { kind: "show-run" } | DeadlineNotice | TellNotice | { kind: "fault"; cause: string; message: string };

export function showRun(runId: string): Mail<Notice> {
  return { id: runId, lane: runId, position: 0, runId, payload: { kind: "show-run" } };
}

/** Faults of one kind share an entry, however many runs have them. */
export function faultNotice(runId: string, { cause, message }: { cause: string; message: string }): Mail<Notice> {
  return {
    id: `fault ${cause}`,
    lane: `fault ${cause}`,
    position: 0,
    runId,
    payload: { kind: "fault", cause, message },
  };
}

/** In the run's own lane, behind its cards, so that the thread is there by then. */
export function tellNotice(runId: string, id: string, telling: Telling, position: number): Mail<Notice> {
  return { id, lane: runId, position, runId, payload: { kind: "tell", ...telling } };
}

/** The run has ended, or waits for its caller, with `ordinal` as its newest request. */
export type WebhookNotice = { kind: "webhook"; target: string; status: RunStatus; ordinal: number; at: number };

/** In a lane of its own, so that neither Slack nor the receiver can hold the other up. */
export function webhookNotice(run: Run, target: string, at: number): Mail<WebhookNotice> {
  const { id: runId, version: position, status, requestCount: ordinal } = run;
  const payload: WebhookNotice = { kind: "webhook", target, status, ordinal, at };
  return { id: `webhook ${runId} ${position}`, lane: `webhook ${runId}`, position, runId, payload };
}
