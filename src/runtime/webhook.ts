import type { Webhook } from "standardwebhooks";
import { traceHeaders } from "../telemetry/context.js";
import { StepError } from "../workflow/errors.js";
import { systemClock } from "./clock.js";
import { withTimeLimit } from "./time-limit.js";

const PATIENCE = 30_000;
const GONE = 410;
const LONGEST_PAUSE = 86_400;

export const WEBHOOK_FAILED = "webhook";

export interface WebhookMessage {
  url: string | URL;
  /** `value` is `whsec_` and then base64. An error names `env`, the variable that it came from. */
  secret: { env: string; value: string };
  /** The same in every attempt, so that the receiver knows a repeat. */
  id: string;
  body: string;
  now: Date;
  signal: AbortSignal;
}

/** One attempt, as Standard Webhooks has it: only a 2xx counts, and a redirect is not followed. Throws a `StepError`. */
export async function sendWebhook({ url, secret, id, body, now, signal }: WebhookMessage): Promise<void> {
  const headers = {
    ...traceHeaders(),
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": (await signerFor(secret)).sign(id, now, body),
  };
  const response = await withTimeLimit(systemClock, PATIENCE, signal, (limited) =>
    fetch(url, { method: "POST", headers, body, redirect: "manual", signal: limited }),
  ).catch(() => {
    // The cause stays out, since it can quote the address.
    throw new StepError(WEBHOOK_FAILED, "The webhook did not answer.", { transient: true });
  });
  await response.body?.cancel().catch(() => {});
  if (response.ok) return;
  throw new StepError(WEBHOOK_FAILED, `The webhook answered ${response.status}.`, {
    transient: response.status !== GONE,
    retryAfterMs: Math.max(0, Math.min(Number(response.headers.get("retry-after")) || 0, LONGEST_PAUSE)) * 1000,
  });
}

/** Throws what `sendWebhook` would throw for this secret. */
export async function checkWebhookSecret(secret: WebhookMessage["secret"]): Promise<void> {
  await signerFor(secret);
}

export async function signerFor({ env, value }: WebhookMessage["secret"]): Promise<Webhook> {
  const { Webhook } = await import("standardwebhooks");
  try {
    return new Webhook(value);
  } catch {
    const message = `${env} must hold a webhook secret: whsec_ and then base64. Mend it and restart.`;
    throw new StepError(WEBHOOK_FAILED, message, { untouched: true, transient: true });
  }
}
