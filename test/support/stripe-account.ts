const KEY = /^Bearer [sr]k_(?:test|live)_good$/;

/** The part of Stripe that refunds use, stricter than the real one: a refund needs an amount, a key and metadata. */
export function stripeAccount(now) {
  const keys = new Map();
  const seconds = () => Math.floor(now() / 1000);
  const stripe = {
    charges: [],
    refunds: [],
    statusOfNew: "succeeded",
    forgetKey: (key) => keys.delete(key),
    forgetKeys: () => keys.clear(),
    charge(id, amount, { order, ...rest } = {}) {
      const metadata = order ? { order_id: order } : {};
      const paid = { amount, amount_captured: amount, captured: true, status: "succeeded", currency: "usd" };
      const charge = { id, object: "charge", created: seconds(), disputed: false, metadata, ...paid, ...rest };
      stripe.charges.push(charge);
      return charge;
    },
    refund(charge, amount, rest = {}) {
      const id = `re_${stripe.refunds.length + 1}`;
      const refund = { id, charge, amount, created: seconds(), status: stripe.statusOfNew, metadata: {}, ...rest };
      stripe.refunds.push(refund);
      return refund;
    },
    amounts: () => stripe.refunds.map(({ amount }) => amount),
  };

  const refundedOn = (id) =>
    stripe.refunds
      .filter(({ charge, status }) => charge === id && !["failed", "canceled"].includes(status))
      .reduce((total, { amount }) => total + amount, 0);
  const shown = (charge) => ({ ...charge, amount_refunded: refundedOn(charge.id) });
  const intents = () =>
    stripe.charges.flatMap(({ id, intent }) =>
      intent ? { status: "succeeded", metadata: {}, latest_charge: id, ...intent } : [],
    );
  const failure = (status, code, param) => [
    status,
    { error: { type: status >= 500 ? "api_error" : "invalid_request_error", code, param, message: "It failed." } },
  ];

  function create({ charge: id, amount, reason, metadata, ...unknown }, key) {
    const charge = stripe.charges.find((each) => each.id === id);
    if (!key || !metadata || !/^[1-9]\d*$/.test(amount ?? "")) return failure(400, "parameter_missing");
    if (key.length > 255) return failure(400, undefined, "Idempotency-Key");
    if (Object.entries(metadata).some(([name, value]) => name.length > 40 || value.length > 500))
      return failure(400, undefined, "metadata");
    if (Object.keys(unknown).length > 0) return failure(400, "parameter_unknown");
    if (!["duplicate", "requested_by_customer"].includes(reason)) return failure(400, undefined, "reason");
    if (!charge) return failure(404, "resource_missing");
    if (charge.disputed) return failure(400, "charge_disputed");
    if (refundedOn(id) === charge.amount) return failure(400, "charge_already_refunded");
    if (refundedOn(id) + Number(amount) > charge.amount) return failure(400, undefined, "amount");
    return [200, { ...stripe.refund(id, Number(amount), { reason, metadata }) }];
  }

  function read(path, query) {
    const [, , kind, id] = path.split("/");
    if (Number(query.limit) > 100) return failure(400, undefined, "limit");
    if (kind === "refunds") {
      const all = stripe.refunds.filter(({ charge }) => charge === query.charge).reverse();
      const from = all.findIndex((each) => each.id === query.starting_after) + 1;
      const to = from + Number(query.limit ?? 10);
      return [200, { object: "list", data: all.slice(from, to), has_more: to < all.length }];
    }
    const all = kind === "charges" ? stripe.charges.map(shown) : intents();
    if (id === undefined) {
      const limit = Number(query.limit ?? 10);
      return [200, { object: "list", data: all.slice(0, limit), has_more: limit < all.length }];
    }
    if (id !== "search") {
      const found = all.find((each) => each.id === id);
      return found ? [200, found] : failure(404, "resource_missing");
    }
    const clauses = query.query.split(" OR ").map((clause) => /^metadata\["(.+?)"\]:(".*")$/.exec(clause));
    if (clauses.includes(null)) return failure(400, undefined, "query");
    const matches = ({ metadata }) =>
      clauses.some(([, field, value]) => metadata[field]?.toLowerCase() === JSON.parse(value).toLowerCase());
    const [found, from] = [all.filter(matches), Number(query.page ?? 0)];
    const to = from + Number(query.limit ?? 10);
    const next_page = to < found.length ? String(to) : null;
    return [200, { object: "search_result", data: found.slice(from, to), has_more: next_page !== null, next_page }];
  }

  /** Returns the status, the body and any headers. A `fault` is a status to fail with, which is replayed for its key. */
  function answer({ method, path, query, body, headers }, fault) {
    if (!KEY.test(headers.authorization)) return failure(401);
    if (method === "GET") return fault ? failure(fault) : read(path, query);
    if (fault === 429) return failure(429, "rate_limit");
    const [key, asked] = [headers["idempotency-key"], JSON.stringify(body)];
    if (!keys.has(key)) keys.set(key, { asked, result: fault ? failure(fault) : create(body, key) });
    else if (keys.get(key).asked !== asked) return [400, { error: { type: "idempotency_error" } }];
    else return [...keys.get(key).result, { "idempotent-replayed": "true" }];
    return keys.get(key).result;
  }

  return Object.assign(stripe, { answer });
}
