import { Readable } from "node:stream";
import { onTestFinished, vi } from "vitest";
import { callSubcommand, offersOf } from "../../src/runtime/subcommands.js";
import refund from "../../workflows/refund/index.js";
import { GENERAL, testSlack, textOf } from "../support/slack.js";
import { localStripe } from "../support/stripe.js";

export const DAY = 86_400_000;
export const SHEET = "order id,total,currency,refunded\n";

export function useEnv(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** What each agent says, by its name. Change `says` to have one say something else. */
export function agents() {
  const says = {
    classifier: { value: { reason: "damaged or faulty", claims: ["it is broken"] } },
    billing: { value: { findings: [] } },
    technical: { value: { findings: [] } },
    adviser: advice("100"),
    reply: "Sorry about that.",
  };
  return {
    says,
    script: (request) => (says[request.agent] instanceof Function ? says[request.agent](request) : says[request.agent]),
  };
}

export const advice = (amount, rest = {}) => ({
  value: { refund: true, amount, payment: "", recommendation: "Refund it.", ...rest },
});

/** The real app with /refund. Ben, Chloe and Dev approve. With `stripe`, ORD-1 was paid there with 100 USD. */
export async function shop({ stripe: withStripe = false, orders = undefined, ...options } = {}) {
  const { says, script } = agents();
  const stripe = await localStripe(() => t.clock.now());
  useEnv({ ...stripe.env, ...(!withStripe && { STRIPE_SECRET_KEY: "" }) });
  const review = { approvers: ["U0BEN", "U0CHLOE", "U0DEV"] };
  const t = await testSlack({ workflows: [refund], review, script, ...options });
  if (withStripe) stripe.charge("ch_1", 10_000, { order: "ORD-1" });

  const call = (name, rest) =>
    callSubcommand(
      t.app.engine,
      offersOf(refund).find((offer) => offer.name === name),
      { by: "U0BEN", input: undefined, progress() {}, ...rest },
    );
  const current = (card) => t.cards().find(({ ts }) => ts === card.ts);
  const s = Object.assign(t, {
    says,
    stripe,
    current,
    text: (card = t.card()) => textOf(current(card)),
    told: () => t.cards().flatMap(t.thread).map(textOf).join("\n"),
    import: (csv, rest = {}) =>
      call("orders import", {
        input: {},
        file: { name: "orders.csv", open: () => Readable.from([Buffer.from(csv)]) },
        ...rest,
      }),
    show: async (id = "ORD-1") => (await call("orders show", { input: { id } })).value,
    ledger: async () => (await call("ledger", {})).file.content,
    async ticket(text = "Order ORD-1 is broken", amount = undefined) {
      if (amount !== undefined) says.adviser = advice(amount);
      await t.done(t.ana.command(GENERAL, `/refund ${text}`));
      return t.card();
    },
    approve: (card = t.card(), person = t.ben) => t.click(person, current(card), "Approve"),
    async edit(text, person = t.ben) {
      const { blocks } = await t.openModal(person, t.card(), "Edit");
      return t.done(person.submit({ [blocks.find(({ type }) => type === "input").block_id]: text }));
    },
    async refundByHand(amount) {
      await s.approve(await s.ticket(undefined, amount));
      await t.click(t.ben, t.card(), "Mark paid");
    },
  });
  if (orders) await s.import(orders);
  return s;
}
