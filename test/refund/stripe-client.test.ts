import { expect, test } from "vitest";
import { requireStripe } from "../../workflows/refund/paying/stripe.js";
import { httpServer } from "../agent/support.js";
import { localStripe } from "../support/stripe.js";
import { useEnv } from "./support.js";

const WANTED = { payment: "ch_1", amount: 100, reason: "duplicate", order: "ORD-1", approval: "a1" };
const office = { settings: () => ({ orderMetadataKey: "order_id" }) };

function payments(env) {
  useEnv(env);
  return requireStripe(office);
}

async function answering(status, body) {
  const { url } = await httpServer((_, response) => response.writeHead(status).end(JSON.stringify(body)));
  return payments({ STRIPE_SECRET_KEY: "sk_test_good", STRIPE_API_URL: url });
}

async function local(env = {}) {
  const stripe = await localStripe();
  stripe.charge("ch_1", 10_000, { order: "ORD-1" });
  return [stripe, await payments({ ...stripe.env, ...env })];
}

test.each([502, 403, 200])(
  "a gateway's own JSON with the status %i is not taken for Stripe's answer",
  async (status) => {
    const client = await answering(status, { message: "Upstream connect error" });
    await expect(client.refund(WANTED, "k")).rejects.toMatchObject({
      code: "stripe",
      transient: true,
      untouched: false,
    });
    for (const id of ["ch_1", "pi_1"])
      await expect(client.charge(id)).rejects.toMatchObject({ code: "stripe", transient: true });
    await expect(client.probe()).rejects.toThrow(`Something other than Stripe answered, with the status ${status}.`);
    for (const list of [() => client.refunds("ch_1"), () => client.search("ORD-1")])
      await expect(list()).rejects.toMatchObject({ code: "stripe", transient: true });
  },
);

test("a rate limit with the status 400 is waited out, and is not taken for an account that cannot search", async () => {
  const client = await answering(400, { error: { type: "invalid_request_error", code: "rate_limit" } });
  await expect(client.search("ORD-1")).rejects.toMatchObject({ transient: true });
  await expect(client.refund(WANTED, "k")).rejects.toMatchObject({ transient: true, untouched: true });
});

test("a rate limit on the client's own second try does not mean that nothing was paid", async () => {
  const [stripe, client] = await local();
  stripe.before = () => (stripe.calls.length === 2 ? 429 : undefined);
  stripe.after = () => (stripe.calls.length === 1 ? "drop" : undefined);
  await expect(client.refund(WANTED, "k")).rejects.toMatchObject({ transient: true, untouched: false });
  expect(stripe.amounts()).toEqual([100]);
});

test("a key that cannot be sent is named, and a line break after one does no harm", async () => {
  const [, client] = await local({ STRIPE_SECRET_KEY: "sk_test_good\n" });
  expect(await client.search("ORD-1")).toEqual(["ch_1"]);
  await expect(local({ STRIPE_SECRET_KEY: "sk_test_…good" })).rejects.toThrow("STRIPE_SECRET_KEY must be");
});

test("a search is read to its last page", async () => {
  const [stripe, client] = await local();
  for (let n = 2; n <= 101; n++) stripe.charge(`ch_${n}`, 1, { order: "ORD-1" });
  expect(await client.search("ORD-1")).toHaveLength(101);
  expect(stripe.calls.filter(({ path }) => path === "/v1/charges/search")).toHaveLength(2);
});
