import { createHmac } from "node:crypto";
import { ackWith, type Parcel, TIMED_OUT, type Transport, UNREACHABLE } from "./transport.js";

export function httpTransport(url: string, signingSecret: string): Transport {
  return async (parcel, signal) => {
    const body = bodyOf(parcel);
    // Bolt compares this with the system's time, so it is the one time not taken from the injected clock.
    const timestamp = Math.floor(Date.now() / 1000);
    const signature = createHmac("sha256", signingSecret).update(`v0:${timestamp}:${body}`).digest("hex");
    const headers = {
      "content-type": parcel.type === "events_api" ? "application/json" : "application/x-www-form-urlencoded",
      "x-slack-request-timestamp": String(timestamp),
      "x-slack-signature": `v0=${signature}`,
      ...(parcel.retry && {
        "x-slack-retry-num": String(parcel.retry.attempt),
        "x-slack-retry-reason": parcel.retry.reason,
      }),
    };
    try {
      const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
      const text = await response.text();
      if (!response.ok) {
        return { acked: false, reason: "http_error", final: response.headers.get("x-slack-no-retry") === "1" };
      }
      return ackWith(text && response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text);
    } catch {
      return signal.aborted ? TIMED_OUT : UNREACHABLE;
    }
  };
}

function bodyOf({ type, payload }: Parcel): string {
  if (type === "events_api") return JSON.stringify(payload);
  const fields = type === "interactive" ? { payload: JSON.stringify(payload) } : payload;
  return new URLSearchParams(
    Object.entries(fields).map(([name, value]): [string, string] => [name, String(value)]),
  ).toString();
}
