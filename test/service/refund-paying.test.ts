import { describe, expect, test } from "vitest";
import { officeFor } from "../../src/runtime/office.js";
import { followRefunds } from "../../workflows/refund/paying/follow.js";
import { DAY, SHEET, shop, useEnv } from "../refund/support.js";
import { gate } from "../support/runtime.js";
import { labels, textOf } from "../support/slack.js";

const posts = ({ stripe }) => stripe.calls.filter(({ method }) => method === "POST");
const onPost = (act) => (call) => (call.method === "POST" ? act(call) : undefined);

describe.each([
  ["in full", "100", 10_000],
  ["in part", "30", 3000],
])("a refund %s", (_, amount, minor) => {
  test("whose reply is lost is made once", async () => {
    const s = await shop({ stripe: true });
    s.stripe.after = onPost(() => "drop");
    await s.approve(await s.ticket(undefined, amount));
    expect([s.stripe.amounts(), (await s.run()).outputs]).toMatchObject([
      [minor],
      [{ status: "refunded", refundId: "re_1" }],
    ]);
  });

  test("is found by its metadata after an outage that outlasts its key, behind a page of newer ones", async () => {
    const s = await shop({ stripe: true });
    s.stripe.after = onPost(() => {
      s.stripe.before = () => 503;
      return "drop";
    });
    await s.approve(await s.ticket(undefined, amount));
    expect((await s.run()).status).toBe("stalled");
    for (let n = 0; n < 120; n++) s.stripe.refund("ch_1", 1, { status: "failed" });
    s.stripe.forgetKeys();
    s.stripe.before = s.stripe.after = () => {};
    await s.restart();
    await s.after(2 * DAY);
    expect([s.stripe.refunds.length, (await s.run()).status, (await s.show()).refunded]).toEqual([
      121,
      "completed",
      minor,
    ]);
  });
});

test("a replayed 500 stalls until a person repeats it, with a new key", async () => {
  const s = await shop({ stripe: true });
  s.stripe.before = onPost(() => (posts(s).length === 1 ? 500 : undefined));
  await s.approve(await s.ticket());
  await s.after(DAY / 2);
  expect([posts(s).length, labels(s.card()), await s.show()]).toMatchObject([2, ["Repeat"], { reserved: 10_000 }]);
  await s.click(s.ana, s.card(), "Repeat");
  expect([s.stripe.amounts(), (await s.run()).status]).toEqual([[10_000], "completed"]);
  expect(new Set(posts(s).map(({ key }) => key)).size).toBe(2);
});

test("a rate limit is waited out, and a wrong or missing key stalls with the cause", async () => {
  const s = await shop({ stripe: true });
  await s.ticket();
  useEnv({ STRIPE_SECRET_KEY: "" });
  await s.approve();
  expect(s.text()).toContain("no longer set");
  useEnv({ STRIPE_SECRET_KEY: "sk_test_wrong" });
  await s.click(s.ben, s.card(), "Retry");
  expect(s.text()).toContain("Stripe refused the key");
  useEnv(s.stripe.env);
  s.stripe.before = onPost(() => (posts(s).length === 1 ? 429 : undefined));
  await s.click(s.ben, s.card(), "Retry");
  expect([s.stripe.amounts(), new Set(posts(s).map(({ key }) => key)).size]).toEqual([[10_000], 1]);
});

describe("what changes during review stops the payment", () => {
  test.each([
    [
      "a part refunded",
      (stripe) => stripe.refund("ch_1", 3000),
      /Refund 70.00.*0.00 USD to 30.00 USD.*100.00 USD that was approved/s,
      [7000],
    ],
    ["all refunded", (stripe) => stripe.refund("ch_1", 10_000), /No refund on.*0.00 USD to 100.00 USD/s, []],
    [
      "a dispute",
      (stripe) => Object.assign(stripe.charges[0], { disputed: true }),
      /No refund on.*ch_1 is now disputed/s,
      [],
    ],
  ])("%s", async (_, change, says, paid) => {
    const s = await shop({ stripe: true });
    await s.ticket();
    change(s.stripe);
    await s.approve();
    await s.after(3_600_000);
    expect([s.text(), posts(s), s.cards().length]).toEqual([expect.stringMatching(says), [], 2]);
    await s.approve();
    expect(s.stripe.refunds.filter(({ reason }) => reason).map(({ amount }) => amount)).toEqual(paid);
    expect((await s.run()).status).toBe("completed");
  });

  test("at the last moment, so that Stripe refuses", async () => {
    const s = await shop({ stripe: true });
    s.stripe.before = onPost(() => void s.stripe.refund("ch_1", 100));
    await s.approve(await s.ticket());
    expect(s.text()).toMatch(/Refund 99.00.*Stripe refused/s);
    expect([posts(s).length, await s.show()]).toMatchObject([1, { refunded: 100, reserved: 0 }]);
  });

  test.each([
    ["arrives", true, /Refunded 30.00 USD/, { refunded: 3100, reserved: 0 }],
    ["is lost", false, /Refund 30.00.*Back for review/s, { refunded: 100, reserved: 0 }],
  ])("but only once it is known whether an unanswered attempt %s", async (_, arrives, says, standing) => {
    const s = await shop({ stripe: true });
    await s.ticket(undefined, "30");
    const [{ id }] = (await s.run()).requests;
    s.stripe.before = onPost(() => {
      if (posts(s).length === 1) s.stripe.refund("ch_1", 100);
      return "drop";
    });
    await s.approve();
    expect([s.text(), labels(s.card()), await s.show()]).toMatchObject([
      expect.stringContaining("may still reach Stripe"),
      ["Retry"],
      { reserved: 3000 },
    ]);
    if (arrives) s.stripe.refund("ch_1", 3000, { metadata: { countersign_approval: id } });
    await s.after(11 * 60_000);
    expect([s.text() + s.told(), await s.show()]).toMatchObject([expect.stringMatching(says), standing]);
  });

  test("a new import, but only if it changes the order", async () => {
    const s = await shop({ orders: `${SHEET}ORD-1,100,USD,0` });
    await s.ticket();
    await s.import(`${SHEET}ORD-1,80,USD,0`);
    await s.approve();
    expect(s.text()).toMatch(/Refund 80.00.*paid went from 100.00 USD to 80.00 USD/s);
    await s.import(`${SHEET}ORD-1,80,USD,0`);
    await s.approve();
    expect(labels(s.card())).toContain("Mark paid");
  });
});

describe("runs for one order never exceed what was paid", () => {
  test("while the first is still on its way to Stripe", async () => {
    const s = await shop({ stripe: true });
    const [first, second] = [await s.ticket(undefined, "70"), await s.ticket(undefined, "70")];
    const sending = gate();
    s.stripe.before = onPost(sending.pass);
    await s.ben.click(first, "Approve");
    await sending.reached;
    await s.ben.click(second, "Approve");
    await s.slack.until(() => /Refund 30.00.*70.00 USD is under way/s.test(s.text()));
    sending.open();
    await s.quiet();
    await s.approve();
    expect([s.stripe.amounts(), posts(s).length]).toEqual([[7000, 3000], 2]);
  });

  test.each([true, false])("when approved at the same moment (Stripe: %s)", async (stripe) => {
    const s = await shop({ stripe, orders: `${SHEET}ORD-1,100,USD,0` });
    for (let n = 0; n < 5; n++) await s.ticket(undefined, "60");
    await s.done(Promise.all(s.cards().map((card) => s.ben.click(card, "Approve"))));
    expect([(await s.show()).refunded, posts(s).length]).toEqual([6000, stripe ? 1 : 0]);
  });

  test("when one is resumed, or the same ticket comes again", async () => {
    const s = await shop({ stripe: true });
    await s.approve(await s.ticket());
    const { id } = await s.run();
    const { step } = (await s.runtime.checkpoints(id)).at(-2);
    await s.done(s.runtime.resume(id, { from: step, by: "U0ANA", repeatEffects: true }));
    await s.approve();
    expect(s.text()).toContain("No refund on ORD-1");
    await s.ticket();
    expect([(await s.run()).outputs[0].text, posts(s).length]).toEqual([
      expect.stringContaining("Nothing can be refunded"),
      1,
    ]);
  });
});

describe("afterwards", () => {
  test("a refund is followed until it settles and while a bank can return it, and then costs nothing", async () => {
    const s = await shop({ stripe: true });
    s.stripe.statusOfNew = "pending";
    await s.approve(await s.ticket());
    await s.after(DAY);
    expect(s.told()).toMatch(/not settled yet\.$/);
    s.stripe.refunds[0].status = "succeeded";
    for (const days of [1, 30, 10]) await s.after(days * DAY);
    expect(s.told().match(/has settled/g)).toHaveLength(1);
    const { length } = s.stripe.calls;
    await s.after(2 * DAY);
    expect(s.stripe.calls).toHaveLength(length);
  });

  test.each(["at once", "weeks later"])("one that fails %s is reopened once, to be paid by hand", async (when) => {
    const s = await shop({ stripe: true });
    if (when === "at once") s.stripe.statusOfNew = "failed";
    await s.approve(await s.ticket());
    await s.after(25 * DAY);
    Object.assign(s.stripe.refunds[0], { status: "failed", failure_reason: "expired_or_canceled_card" });
    for (const days of [2, 2]) await s.after(days * DAY);
    expect([s.cards().length, s.text()]).toEqual([
      2,
      expect.stringMatching(/Refund 100.00.*Back for review.*no money moves by itself/s),
    ]);
    await s.approve();
    await s.click(s.ben, s.card(), "Mark paid");
    expect([(await s.show()).refunded, posts(s).length, (await s.run()).status]).toEqual([10_000, 1, "completed"]);
  });

  test("one that failed cannot be reopened a second time", async () => {
    const s = await shop({ stripe: true });
    await s.ticket(undefined, "30");
    const [{ id: bounced }] = (await s.run()).requests;
    await s.approve();
    s.stripe.refunds[0].status = "failed";
    await s.after(DAY);
    expect(s.text()).toContain("the customer has not been paid");
    const { id } = await s.runtime.start("refund", { bounced }, { by: "U0ANA" });
    expect(await s.runtime.settled(id)).toMatchObject({ status: "stalled", requests: [] });
  });

  async function cancelledInDoubt() {
    const s = await shop({ stripe: true });
    s.stripe.before = onPost(() => 500);
    await s.ticket();
    const { id, requests } = await s.run();
    await s.approve();
    await s.runtime.cancel(id, { by: "U0BEN" });
    return { s, requests };
  }

  test.each([
    ["is released", false, { refunded: 0, reserved: 0 }, "was not made"],
    ["is kept if Stripe made the refund", true, { refunded: 10_000, reserved: 0 }, "did reach Stripe"],
  ])("the reservation of a cancelled run %s", async (_, arrives, standing, says) => {
    const { s, requests } = await cancelledInDoubt();
    if (arrives) s.stripe.refund("ch_1", 10_000, { metadata: { countersign_approval: requests[0].id } });
    await s.after(3_600_000);
    expect([await s.show(), s.told()]).toMatchObject([standing, expect.stringContaining(says)]);
  });

  test("a late look at Stripe does not release a refund that another replica has since found paid", async () => {
    const { s, requests } = await cancelledInDoubt();
    const office = { ...officeFor(s.app.engine, "refund"), tell: async () => {} };
    const frozen = gate();
    const late = followRefunds({ ...office, tell: () => frozen.pass() });
    await frozen.reached;
    s.stripe.refund("ch_1", 10_000, { metadata: { countersign_approval: requests[0].id } });
    await followRefunds(office);
    frozen.open();
    await late;
    expect(await s.ledger()).toContain(",Stripe,paid,");
  });

  test("a model that fails to draft the reply does not hold up a paid run", async () => {
    const s = await shop({ stripe: true });
    s.says.reply = new Error("down");
    await s.approve(await s.ticket());
    expect(s.directMessages(s.ana).map(textOf).join()).toMatch(/Refunded 100.00 USD.*No reply/s);
  });
});

describe("by hand", () => {
  test("both cards say that no money moves, only approvers mark it paid, and the ledger is safe to open", async () => {
    const s = await shop({ orders: `${SHEET}+A1,100,USD,0` });
    await s.reply(s.ana, await s.ticket("It is broken"), "+A1");
    expect(s.text()).toContain("no money moves by itself");
    await s.approve();
    expect(s.text()).toContain("No money moves by itself");
    await s.click(s.ana, s.card(), "Mark paid");
    expect(await s.ledger()).toContain(`"'+A1",payment-1,100.00,USD,by hand,to pay,damaged or faulty,U0BEN`);
    await s.click(s.chloe, s.card(), "Mark paid");
    expect(await s.ledger()).toMatch(/by hand,paid,.*U0BEN.*U0CHLOE/);
  });

  test.each(["declined", "cancelled"])(
    "one that is %s frees the balance, and the next card mentions it",
    async (how) => {
      const s = await shop({ orders: `${SHEET}ORD-1,100,USD,0` });
      await s.approve(await s.ticket());
      const { id, requests } = await s.run();
      if (how === "declined") await s.done(s.runtime.respond(requests[0].id, { decision: "reject", by: "U0BEN" }));
      else await s.runtime.cancel(id, { by: "U0BEN" }).then(() => s.after(3_600_000));
      expect(s.text(await s.ticket())).toMatch(/Refund 100.00.*never marked paid/s);
    },
  );
});
