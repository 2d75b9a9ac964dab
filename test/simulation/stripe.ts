import { DAY, MINUTE, START } from "./timeline.js";

export const STRIPE_URL = "http://stripe.invalid";
export const STRIPE_ORDERS = ["ORD-1", "ORD-2"];
const PAID = 20_000;

/** Stripe with two paid orders. A key's first answer, even an error, is replayed for a day and then forgotten. */
export function simulatedStripe({ timeline, log, count }) {
  const refunds = [];
  const keys = new Map();
  const refundsOn = (id) => refunds.filter(({ charge }) => charge === id);
  const charges = () =>
    STRIPE_ORDERS.map((order_id, index) => ({
      id: `ch_${index + 1}`,
      created: START / 1000,
      status: "succeeded",
      captured: true,
      disputed: false,
      currency: "usd",
      amount_captured: PAID,
      amount_refunded: refundsOn(`ch_${index + 1}`).reduce((sum, { amount }) => sum + amount, 0),
      metadata: { order_id },
    }));
  const failure = (status, type = status >= 500 ? "api_error" : "invalid_request_error") => ({
    status,
    body: { error: { type, message: "It failed." } },
  });

  function read({ pathname, searchParams }) {
    const page = (data) => ({ data, has_more: false });
    if (pathname === "/v1/refunds") return page(refundsOn(searchParams.get("charge")));
    if (pathname === "/v1/payment_intents/search") return page([]);
    if (pathname === "/v1/charges/search")
      return page(charges().filter(({ metadata }) => searchParams.get("query").includes(`"${metadata.order_id}"`)));
    return charges().find(({ id }) => pathname === `/v1/charges/${id}`);
  }

  function create(form) {
    const [charge, amount] = [form.get("charge"), Number(form.get("amount"))];
    if (charges().find(({ id }) => id === charge).amount_refunded + amount > PAID) return failure(400);
    const metadata = Object.fromEntries(
      [...form].flatMap(([name, value]) => (name.startsWith("metadata[") ? [[name.slice(9, -1), value]] : [])),
    );
    const created = Math.floor(timeline.now / 1000);
    const refund = { id: `re_${refunds.length + 1}`, charge, amount, created, status: "succeeded", metadata };
    refunds.push({ ...refund, at: timeline.now });
    log(`stripe refunds ${amount} for ${metadata.countersign_approval}`);
    return { status: 200, body: refund };
  }

  function answer({ url, method, headers, body }, refusal) {
    if (refusal === 429 || refusal === 503 || (refusal && method === "GET")) return failure(refusal);
    if (method === "GET") {
      const found = read(url);
      return found ? { status: 200, body: structuredClone(found) } : failure(404);
    }
    const key = headers["idempotency-key"];
    const known = keys.get(key);
    if (known && timeline.now - known.at < DAY) {
      count("stripe keys", "replayed");
      if (known.body !== body) return failure(400, "idempotency_error");
      return { ...known.reply, headers: { "idempotent-replayed": "true" } };
    }
    if (known) count("stripe keys", "forgotten");
    const reply = refusal ? failure(refusal) : create(new URLSearchParams(body));
    keys.set(key, { at: timeline.now, body, reply });
    return reply;
  }

  const stakes = ({ method }) => (method === "POST" ? 10 : 0.5);
  return { name: "stripe", slowest: 3 * MINUTE, dedupes: true, stakes, answer, refunds };
}
