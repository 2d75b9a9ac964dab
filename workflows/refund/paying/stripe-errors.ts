import { StepError } from "countersign";
import type Stripe from "stripe";

type StripeError = InstanceType<typeof Stripe.errors.StripeError>;

/** Stripe understood the request and said no, so this call moved no money. */
export function isRefusal(error: unknown): error is StripeError {
  const { type } = error as StripeError;
  return type === "StripeInvalidRequestError" || type === "StripeCardError";
}

export function statusOf(error: unknown): number | undefined {
  return (error as StripeError).statusCode;
}

/** Stripe's own message is left out, since it can quote a key or a customer. */
export function failureOf(cause: unknown, call: "read" | "refund"): StepError {
  const { type, statusCode, code, headers } = cause as StripeError;
  if (statusCode === 401 || statusCode === 403) {
    const advice = "Check STRIPE_SECRET_KEY: it must read charges and payment intents, and write refunds.";
    return new StepError("stripe-key", `Stripe refused the key. ${advice}`, { cause, untouched: true });
  }
  const message = statusCode ? `Stripe answered ${statusCode}${code ? ` ${code}` : ""}.` : "Stripe did not answer.";
  const keySpent = type === "StripeIdempotencyError" || headers?.["idempotent-replayed"] === "true";
  return new StepError("stripe", message, {
    cause,
    transient: !isRefusal(cause),
    untouched: !keySpent && (call === "read" || statusCode === 429),
    keySpent,
  });
}
