import { StepError } from "countersign";
import type Stripe from "stripe";

type StripeError = InstanceType<typeof Stripe.errors.StripeError>;

class ForeignAnswer extends Error {}

/** Stripe understood the request and said no, so this call moved no money. */
export function isRefusal(error: unknown): error is StripeError {
  const { type } = error as StripeError;
  return type === "StripeInvalidRequestError" || type === "StripeCardError";
}

/** A rate limit can come with the status 400 too. */
export function statusOf(error: unknown): number | undefined {
  const { type, statusCode } = error as StripeError;
  return type === "StripeRateLimitError" ? 429 : statusCode;
}

/** The client takes any JSON without an `error` for a success, whatever its status, such as a gateway's own 502. */
export function genuine<T extends { id: string } | { data: unknown[] }>(answer: Stripe.Response<T>): T {
  const { id, data } = answer as { id?: unknown; data?: unknown };
  const { statusCode } = answer.lastResponse;
  if (statusCode === 200 && (typeof id === "string" || Array.isArray(data))) return answer;
  throw new ForeignAnswer(`Something other than Stripe answered, with the status ${statusCode}.`);
}

/**
 * Stripe's own message is left out, since it can quote a key or a customer.
 * The error of a refund that was sent twice says nothing of what the first one did.
 */
export function failureOf(cause: unknown, call: "read" | "refund" | "resent refund"): StepError {
  const { type, code, headers } = cause as StripeError;
  const statusCode = statusOf(cause);
  if (statusCode === 401 || statusCode === 403) {
    const advice = "Check STRIPE_SECRET_KEY: it must read charges and payment intents, and write refunds.";
    return new StepError("stripe-key", `Stripe refused the key. ${advice}`, {
      cause,
      untouched: call !== "resent refund",
    });
  }
  const unanswered = cause instanceof ForeignAnswer ? cause.message : "Stripe did not answer.";
  const message = statusCode ? `Stripe answered ${statusCode}${code ? ` ${code}` : ""}.` : unanswered;
  const keySpent = type === "StripeIdempotencyError" || headers?.["idempotent-replayed"] === "true";
  return new StepError("stripe", message, {
    cause,
    transient: !isRefusal(cause),
    untouched: !keySpent && (call === "read" || (call === "refund" && statusCode === 429)),
    keySpent,
  });
}
