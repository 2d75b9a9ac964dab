import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import Stripe from "stripe";
import { createExpressApp } from "stripe-stateful-mock";
import { describe, expect, test } from "vitest";
import { buttonsOf, textOf } from "../../src/sandbox/slack/index.js";
import { listening } from "../support/listening.js";
import { gate } from "../support/runtime.js";
import { localStripe } from "../support/stripe.js";
import { COUNTERSIGN, launch } from "./support/process.js";
import { GENERAL, workspace } from "./support/workspace.js";

/** The built server, with the sample model and Ben as the approver of refunds. */
async function shop(env = {}) {
  const w = await workspace();
  w.model.respondWith(() => undefined);
  Object.assign(w.env, env);
  writeFileSync(join(w.cwd, "countersign.yml"), "workflows: { refund: { review: { approvers: [U0BEN] } } }");
  await w.start();
  return Object.assign(w, {
    async ticket(text) {
      const { length } = w.cards();
      await w.ana.command(GENERAL, `/refund ${text}`);
      return w.slack.until(() =>
        w
          .cards()
          .slice(length)
          .find((card) => buttonsOf(card).length > 1),
      );
    },
    show: async (id) => JSON.parse((await w.cli(`orders show ${id}`)).stdout),
  });
}

describe.each([
  ["in full", "order ORD-1 is broken", 10_000],
  ["in part", "order ORD-1 is broken, refund $30", 3000],
])("a refund %s is made once, and its run completes, after kill -9", (_, ticket, amount) => {
  const isPost = ({ method }) => method === "POST";
  const isLastRead = ({ path }, calls) => path === "/v1/refunds" && calls.at(-2)?.path === "/v1/charges/ch_1";

  test.each([
    ["as the click is acknowledged", {}],
    ["while it looks for its own refund", { hook: "before", at: () => true }],
    ["while it reads the payment again", { hook: "after", at: isLastRead }],
    ["once reserved, with the request lost on its way", { hook: "before", at: isPost }],
    ["with the request arriving only after the restart has looked", { hook: "before", at: isPost, isLate: true }],
    ["once Stripe has made it", { hook: "after", at: isPost }],
    ["once Stripe has made it, and has forgotten the key", { hook: "after", at: isPost, lapses: true }],
    ["once it is recorded, while the reply is drafted", { inModel: true, lapses: true }],
  ])("%s", async (_point, { hook, at, isLate, lapses, inModel }) => {
    const stripe = await localStripe();
    stripe.charge("ch_1", 10_000, { order: "ORD-1" });
    const w = await shop(stripe.env);
    const card = await w.ticket(ticket);
    const point = gate();
    if (hook) stripe[hook] = (call) => (at(call, stripe.calls) ? point.pass() : undefined);
    if (inModel) w.model.respondWith(point.pass);
    await w.ben.click(card, "Approve");
    if (hook || inModel) await point.reached;
    await w.kill();

    w.model.respondWith(() => undefined);
    stripe.before = () => {};
    stripe.after = ({ path }) => void (isLate && path.endsWith("/search") && point.open());
    if (lapses) stripe.forgetKeys();
    await w.start();
    await w.slack.until(() =>
      w.slack.messages(w.slack.directChannel("U0ANA")).some((each) => textOf(each).includes("Suggested reply")),
    );
    expect(stripe.amounts()).toEqual([amount]);
    expect(JSON.parse((await w.cli("runs list --json")).stdout)).toMatchObject([{ status: "completed" }]);
    expect(await w.show("ORD-1")).toMatchObject({ total: 10_000, refunded: amount, reserved: 0 });
  });
});

test("stripe-stateful-mock takes a partial refund, and a refund made elsewhere stops the next", async () => {
  const url = new URL(await listening(createExpressApp()));
  const client = new Stripe("sk_test_mock", { protocol: "http", host: url.hostname, port: url.port });
  const { id: charge } = await client.charges.create({ amount: 10_000, currency: "usd", source: "tok_visa" });
  const w = await shop({ STRIPE_SECRET_KEY: "sk_test_mock", STRIPE_API_URL: url.href });
  await w.ben.share(w.slack.directChannel("U0BEN"), "", {
    name: "orders.csv",
    content: `order id,total,currency,payment id\nORD-1,100,USD,${charge}`,
  });
  await w.slack.until(() =>
    w.slack.messages(w.slack.directChannel("U0BEN")).some((each) => textOf(each).includes("Imported 1 order")),
  );

  await w.ben.click(await w.ticket("order ORD-1 is broken, refund $19.99"), "Approve");
  await w.server.logged("Run completed");
  const second = await w.ticket("order ORD-1 is broken");
  await client.refunds.create({ charge, amount: 5000 });
  await w.ben.click(second, "Approve");
  expect(textOf(await w.cardSaying("Back for review"))).toContain("Refund 30.01 USD");
  // The mock's own order depends on whether they were made in the same second.
  const { data: refunds } = await client.refunds.list({ charge });
  expect(refunds.toSorted((a, b) => a.amount - b.amount)).toMatchObject([
    { amount: 1999, metadata: { countersign_order: "ORD-1" } },
    { amount: 5000 },
  ]);
});

test("an import that is killed changes nothing, and the next one clears up after it", async () => {
  const w = await shop();
  const save = (name, rows) => writeFileSync(join(w.cwd, name), ["order id,total,currency", ...rows].join("\n"));
  save("small.csv", ["ORD-1,100,USD"]);
  save(
    "large.csv",
    Array.from({ length: 200_000 }, (_, n) => `ORD-${n},5,USD`),
  );
  await w.cli("orders import small.csv");
  const db = new Sqlite(join(w.cwd, "data/countersign.db"), { readonly: true });
  const stored = db.prepare("SELECT count(*) FROM records WHERE collection = 'refund-orders'").pluck();
  const importing = launch([...COUNTERSIGN, "orders", "import", "large.csv"], w);
  await expect.poll(() => stored.get(), { timeout: 30_000, interval: 10 }).toBeGreaterThan(1);
  await importing.stop("SIGKILL");

  expect([stored.get() > 1, (await w.show("ORD-1")).total]).toEqual([true, 10_000]);
  expect((await w.cli("orders show ORD-2")).stderr).toContain("There is no order");
  await w.cli("orders import small.csv");
  expect(stored.get()).toBe(1);
  db.close();
});
