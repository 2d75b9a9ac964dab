import { describe, expect, test } from "vitest";
import { gatherEvidence } from "../../src/runtime/audit/evidence.js";
import { advice, shop } from "./support.js";

test.each([
  ["jpy", 5000, "500", 500],
  ["usd", 5000, "19.99", 1999],
  ["kwd", 50_000, "12.340", 12_340],
  ["huf", 900_000, "1500", 150_000],
  ["isk", 900_000, "5", 500],
  ["eur", 200_000, "1.234,50 €", 123_450],
])("in %s, from the model, from Edit and from the thread", async (currency, paid, written, minor) => {
  const s = await shop({ stripe: true });
  s.stripe.charge("ch_x", 3 * paid, { order: "X-1", currency });
  await s.approve(await s.ticket("order X-1", written));
  await s.ticket("order X-1", "1");
  await s.edit(written);
  await s.approve(s.card(), s.chloe);
  await s.reply(s.ben, await s.ticket("order X-1", "1"), `make it ${written} please`);
  await s.approve(s.card(), s.chloe);
  expect(s.stripe.amounts()).toEqual([minor, minor, minor]);
});

test("5.5 JPY, more than the balance, zero and two amounts at once are refused with the cause", async () => {
  const s = await shop({ stripe: true });
  s.stripe.charge("ch_x", 5000, { order: "X-1", currency: "jpy" });
  await s.ticket("order X-1", "500");
  const [{ id }] = (await s.run()).requests;
  for (const [text, cause] of [
    ["5.5", "whole units"],
    ["5001", "At most 5000 JPY"],
    ["0", "more than zero"],
    ["5 from ch_1", "not a payment"],
  ])
    expect((await s.runtime.respond(id, { decision: "edit", text, by: "U0BEN" })).message).toContain(cause);
  await s.reply(s.ben, s.card(), "refund 5.5 JPY");
  expect(s.text()).toMatch(/Refund 500 JPY.*did not change the amount.*whole units/s);
  await s.reply(s.ben, s.card(), "¥100 or ¥200");
  expect(s.text()).toMatch(/Refund 500 JPY.*more than one amount/s);
});

test("an amount that a person lowered stays, though the model proposes its own again", async () => {
  const s = await shop({ stripe: true });
  await s.reply(s.ben, await s.ticket(), "$60 instead of $100");
  s.says.adviser = advice("100", { recommendation: "Refund all of it." });
  await s.reply(s.ana, s.card(), "think again");
  expect(s.text()).toMatch(/Version 3.*60.00 USD \(the model recommended 100.00 USD\).*Refund all of it/s);
  await s.approve(s.card(), s.chloe);
  expect(s.stripe.amounts()).toEqual([6000]);
  expect(s.text()).toMatch(/60.00 USD \(the model recommended 100.00 USD\)/);
  const { entries } = await gatherEvidence(s.app.engine.db, (await s.run()).id);
  expect(entries.flatMap(({ version }) => version?.subject.amount ?? [])).toEqual([10_000, 6000, 6000]);
});

test("a click pays the stored amount whatever its payload says, and one with a made-up id pays nothing", async () => {
  const s = await shop({ stripe: true });
  const card = await s.ticket(undefined, "40");
  const waiting = await s.run();
  const altered = (from, to) => JSON.parse(JSON.stringify(card).replaceAll(from, to));
  await s.click(s.ben, altered(waiting.requests[0].id, "madeup.1"), "Approve");
  expect([await s.run(), s.stripe.refunds]).toEqual([waiting, []]);
  await s.click(s.ben, altered('"action_id":"approve"', '"action_id":"approve 400"'), "Approve");
  expect(s.stripe.amounts()).toEqual([4000]);
});

test.each([
  ["not 60", "100.00"],
  ["don't refund $60", "100.00"],
  ["50, not 60", "50.00"],
  ["$50 rather than $60", "50.00"],
  ["why not 60?", "60.00"],
])("an amount that is ruled out is not taken: %s", async (feedback, amount) => {
  const s = await shop({ stripe: true });
  await s.reply(s.ben, await s.ticket(), feedback);
  expect(s.text()).toMatch(/Version 2/);
  expect(s.text().match(/Refund ([\d.]+) USD/)[1]).toBe(amount);
});

test("a figure that is not plainly asked for leaves the amount, and the card says what to do", async () => {
  const s = await shop({ stripe: true });
  await s.reply(s.ben, await s.ticket(), "refund everything except the $15 shipping");
  expect(s.text()).toMatch(/Refund 100.00 USD.*not clear that 15.00 USD is the amount.*use Edit/s);
});

test("whoever raises the amount in the thread cannot approve it", async () => {
  const s = await shop({ stripe: true });
  await s.reply(s.ben, await s.ticket(undefined, "20"), "make it 80");
  await s.approve();
  expect(s.stripe.amounts()).toEqual([]);
  await s.approve(s.card(), s.chloe);
  expect(s.stripe.amounts()).toEqual([8000]);
});

test("of a duplicate charge the card names the later payment, and a reviewer can pick the other", async () => {
  const s = await shop({ stripe: true });
  s.stripe.charge("ch_2", 10_000, { order: "ORD-1" });
  s.says.classifier = { value: { reason: "duplicate charge", claims: [] } };
  expect(s.text(await s.ticket(undefined, "200"))).toMatch(/Refund 100.00 USD.*ch_1.*ch_2[^\n]*to be refunded/s);
  await s.edit("100.00 USD from ch_1");
  await s.approve();
  expect(s.stripe.refunds).toMatchObject([{ charge: "ch_1", amount: 10_000, reason: "duplicate" }]);
});

test("splitting a refund does not dodge a tier, and an unnamed currency takes the strictest", async () => {
  const s = await shop({ stripe: true, tiers: [{ above: "50 USD", quorum: 2 }] });
  const [first, second] = [await s.ticket(undefined, "40"), await s.ticket(undefined, "40")];
  await s.approve(first);
  await s.approve(second);
  await s.approve();
  expect(s.stripe.amounts()).toEqual([4000]);
  await s.approve(s.card(), s.chloe);
  expect(s.stripe.amounts()).toEqual([4000, 4000]);

  s.stripe.charge("ch_x", 500, { order: "X-1", currency: "eur" });
  await s.approve(await s.ticket("order X-1", "1"));
  expect(s.stripe.refunds).toHaveLength(2);
  await s.approve(s.card(), s.chloe);
  expect(s.stripe.refunds).toHaveLength(3);
});

describe("a ticket that gives only a payment", () => {
  const tiers = [{ above: "50 USD", quorum: 2 }];
  const orders = "order id,total,currency,payment id\nA-1,40,USD,ch_a\nA-1,40,USD,pi_b\nB-1,40,USD,";
  async function withPayments(options) {
    const s = await shop({ stripe: true, tiers, ...options });
    s.stripe.charge("ch_a", 4000);
    s.stripe.charge("ch_b", 4000, { payment_intent: "pi_b", intent: { id: "pi_b" } });
    return s;
  }

  test("counts towards the tier of the order that the import links it to", async () => {
    const s = await withPayments({ orders });
    await s.approve(await s.ticket("see ch_a", "40"));
    await s.approve(await s.ticket("see ch_b", "40"));
    expect([s.text(), s.stripe.amounts()]).toEqual([expect.stringContaining("on A-1"), [4000]]);
    await s.approve(s.card(), s.chloe);
    expect(s.stripe.refunds.map(({ charge }) => charge)).toEqual(["ch_a", "ch_b"]);
  });

  test("cannot lend it to another order", async () => {
    const s = await withPayments({ orders });
    expect(s.text(await s.ticket("order B-1, paid with ch_a"))).toContain("It could be B-1 or A-1");
  });

  test("finds the order in the metadata of its intent, and in the import without Stripe", async () => {
    const s = await withPayments();
    s.stripe.charges.at(-1).intent.metadata = { order_id: "C-1" };
    expect(s.text(await s.ticket("see ch_b"))).toContain("on C-1");
    const byHand = await shop({ orders });
    expect(byHand.text(await byHand.ticket("see ch_a"))).toContain("on A-1");
  });

  test("takes the strictest tier if nothing on record names its order", async () => {
    const s = await withPayments();
    await s.approve(await s.ticket("see ch_a", "40"));
    expect([s.text(), s.stripe.amounts()]).toEqual([expect.stringContaining("strictest tier"), []]);
    await s.approve(s.card(), s.chloe);
    expect(s.stripe.amounts()).toEqual([4000]);
  });

  test("stays with the order that it was refunded under before", async () => {
    const s = await shop({ stripe: true, orders });
    s.stripe.charge("ch_c", 4000);
    await s.approve(await s.ticket("order B-1, paid with ch_c", "10"));
    expect(s.text(await s.ticket("see ch_c", "10"))).toContain("on B-1");
  });

  test("brings what was paid by hand for it to the order that it later proves to belong to", async () => {
    const s = await withPayments({ tiers: [] });
    s.stripe.statusOfNew = "failed";
    await s.approve(await s.ticket("see ch_a", "40"));
    await s.approve();
    await s.click(s.ben, s.card(), "Mark paid");
    await s.import(orders);
    expect(await s.show("A-1")).toMatchObject({ refunded: 4000, payments: [{ id: "ch_a", left: 0 }, { left: 4000 }] });
  });

  test("goes back to review if the payment loses its order meanwhile", async () => {
    const s = await withPayments();
    await s.ticket("see ch_1", "10");
    s.stripe.charges[0].metadata = {};
    await s.approve();
    expect([s.text(), s.stripe.amounts()]).toEqual([expect.stringContaining("no longer tie the payment"), []]);
  });
});
