export interface Parcel {
  type: "events_api" | "slash_commands" | "interactive";
  payload: Record<string, unknown>;
  retry?: { attempt: number; reason: string };
}

/** An ack, or why there was none, in the words of `X-Slack-Retry-Reason`. `final` means the app wants no retry. */
export type Outcome =
  { acked: true; body?: Record<string, unknown> } | { acked: false; reason: string; final?: boolean };

/** A way to reach the app. Never rejects, and settles once the signal aborts. */
export type Transport = (parcel: Parcel, signal: AbortSignal) => Promise<Outcome>;

export const UNREACHABLE: Outcome = { acked: false, reason: "connection_failed" };
export const TIMED_OUT: Outcome = { acked: false, reason: "http_timeout" };

/** An ack may be empty, a text or an object. */
export function ackWith(payload: unknown): Outcome {
  const body = typeof payload === "string" && payload !== "" ? { text: payload } : payload;
  const isFilled = typeof body === "object" && body !== null && Object.keys(body).length > 0;
  return isFilled ? { acked: true, body: { ...body } } : { acked: true };
}
