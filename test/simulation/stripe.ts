import { stripeAccount } from "../support/stripe-account.js";
import { DAY, MINUTE } from "./timeline.js";

export const STRIPE_URL = "http://stripe.invalid";
export const STRIPE_ORDERS = ["ORD-1", "ORD-2"];
const PAID = 20_000;

/** Stripe with two paid orders. A key's first answer, even an error, is replayed for a day and then forgotten. */
export function simulatedStripe({ timeline, log, count }) {
  const account = stripeAccount(() => timeline.now);
  for (const [index, order] of STRIPE_ORDERS.entries()) account.charge(`ch_${index + 1}`, PAID, { order });
  const refunds = [];
  const firstUses = new Map();

  function noteUse(key) {
    const isKept = timeline.now - firstUses.get(key) < DAY;
    if (firstUses.has(key)) count("stripe keys", isKept ? "replayed" : "forgotten");
    if (isKept) return;
    account.forgetKey(key);
    firstUses.set(key, timeline.now);
  }

  function answer({ url, method, headers, body }, refusal) {
    // These are turned away before the key is looked at.
    if (refusal === 429 || refusal === 503) {
      const type = refusal === 503 ? "api_error" : "invalid_request_error";
      return { status: refusal, body: { error: { type, message: "It failed." } } };
    }
    if (method === "POST") noteUse(headers["idempotency-key"]);
    const request = { method, path: url.pathname, query: fieldsOf(url.search), body: fieldsOf(body), headers };
    const [status, reply, replyHeaders] = account.answer(request, refusal);
    for (const made of account.refunds.slice(refunds.length)) {
      refunds.push({ ...made, at: timeline.now });
      log(`stripe refunds ${made.amount} for ${made.metadata.countersign_approval}`);
    }
    return { status, body: structuredClone(reply), headers: replyHeaders };
  }

  const stakes = ({ method }) => (method === "POST" ? 10 : 0.5);
  return { name: "stripe", slowest: 3 * MINUTE, dedupes: true, stakes, answer, refunds };
}

function fieldsOf(form) {
  const fields = {};
  for (const [name, value] of new URLSearchParams(form)) {
    if (name.startsWith("metadata[")) fields.metadata = { ...fields.metadata, [name.slice(9, -1)]: value };
    else fields[name] = value;
  }
  return fields;
}
