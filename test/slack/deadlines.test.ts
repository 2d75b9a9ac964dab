import { describe, expect, test } from "vitest";
import { GENERAL, labels, REVIEW, testSlack, textOf } from "../support/slack.js";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const kinds = async (t) =>
  (await t.runtime.audit((await t.run()).id))
    .map(({ kind }) => kind)
    .filter((kind) => /^request\.(reminded|escalated|expired)/.test(kind));

// The clock starts on a Monday at 09:00 UTC.
test("reminder, escalation and expiry each fire once, across restarts", async () => {
  const t = await testSlack({
    review: {
      channel: REVIEW,
      approvers: ["U0BEN"],
      remindAfter: "2d",
      escalateAfter: "3d",
      escalateTo: ["U0CHLOE", "U0GUEST"],
      expireAfter: "3.5d",
    },
  });
  await t.draft();
  const card = t.card(REVIEW);
  for (let hours = 0; hours < 96; hours += 6) {
    await t.after(6 * HOUR);
    await t.restart();
    await t.quiet();
  }
  expect(await kinds(t)).toEqual(["request.reminded", "request.escalated", "request.expired"]);
  expect(t.thread(card).map(({ pings }) => pings)).toEqual([["U0BEN"], ["U0CHLOE", "U0GUEST", "U0BEN"]]);
  expect([t.directMessages(t.slack.as("U0GUEST")).length, t.directMessages(t.chloe).length]).toEqual([1, 0]);
  expect(t.directMessages(t.ana).map(textOf)).toEqual([expect.stringMatching(/Expired.*our launch/s)]);
});

test("after two reminders one click finishes the run, and reminders stop", async () => {
  const t = await testSlack({ review: { approvers: ["U0BEN"], remindAfter: "4h" } });
  const card = await t.draft();
  await t.after(4 * HOUR);
  await t.after(4 * HOUR);
  await t.click(t.ben, card, "Approve");
  await t.after(DAY);
  expect([t.thread(card).length, t.published().length]).toEqual([2, 1]);
});

test("by default there is a reminder a day, three in all, and no expiry", async () => {
  const t = await testSlack();
  const card = await t.draft();
  for (let day = 0; day < 30; day++) await t.after(DAY);
  expect(t.thread(card)).toHaveLength(3);
  await t.click(t.ben, card, "Approve");
  expect(t.published()).toHaveLength(1);
});

test("reminders and escalations wait for a working day in the configured time zone", async () => {
  const t = await testSlack({
    timeZone: "Asia/Tokyo",
    review: { remindAfter: "104h", escalateAfter: "105h", escalateTo: ["U0DEV"] },
  });
  const card = await t.draft();
  await t.after(105 * HOUR);
  await t.after(53 * HOUR);
  expect([new Date(t.clock.now()).toISOString().slice(0, 13), t.thread(card)]).toEqual(["2030-01-13T23", []]);
  await t.after(HOUR);
  expect(t.thread(card).map(textOf)).toEqual([expect.stringContaining("Escalated to <@U0DEV>")]);
});

describe("after downtime", () => {
  test("all that fell due goes out as one digest", async () => {
    const t = await testSlack({
      review: { approvers: ["U0BEN"], remindAfter: "4h", escalateAfter: "1d", escalateTo: ["U0DEV"] },
    });
    for (let n = 0; n < 20; n++) {
      await t.draft(`topic ${n}`);
      await t.after(1000);
    }
    await t.stop();
    t.clock.advance(3 * DAY);
    await t.done(t.start());
    await t.after(61_000);
    const [digest, ...others] = t.cards().slice(20);
    expect([others, t.cards().flatMap(t.thread)]).toEqual([[], []]);
    expect(textOf(digest)).toMatch(/20 requests are still waiting.*topic 0.*escalated.*And 5 more/s);
    expect(textOf(digest).match(/topic \d+/g)).toEqual(Array.from({ length: 15 }, (_, n) => `topic ${n}`));
    expect(digest.pings).toEqual(["U0DEV", "U0BEN"]);
  });

  test("so do expiries, and a click on the old card gets an explanation", async () => {
    const t = await testSlack({ review: { expireAfter: "1d" } });
    const cards = [await t.draft("one"), await t.draft("two")];
    await t.stop();
    t.clock.advance(2 * DAY);
    await t.start();
    await t.click(t.ben, cards[0], "Approve");
    await t.after(2000);
    expect(t.lastNote(t.ben)).toContain("has expired");
    expect([t.cards().map(labels), t.published()]).toEqual([[[], []], []]);
    expect(textOf(t.card())).toContain("It was not approved");
    expect((await t.runtime.listRuns({ status: "expired" })).length).toBe(2);
    expect(t.directMessages(t.ana).map(textOf)).toEqual([expect.stringMatching(/one.*two|two.*one/s)]);
  });

  test("an `approve` typed before the deadline counts, and one typed after it does not", async () => {
    const t = await testSlack({ review: { expireAfter: "1d" } });
    const [inTime, late] = [await t.draft("one"), await t.draft("two")];
    await t.stop();
    await t.ben.reply(GENERAL, inTime.ts, "approve", { deliver: false });
    t.clock.advance(2 * DAY);
    await t.ben.reply(GENERAL, late.ts, "approve", { deliver: false });
    await t.start();
    await t.quiet();
    await t.after(2000);
    expect((await t.runtime.listRuns()).map(({ status }) => status)).toEqual(["completed", "expired"]);
    expect(t.published()).toEqual(["Draft number 1 of the text."]);
  });
});

test.each([-1000, -1, 0, 1])("an approval %i ms from the expiry has exactly one outcome", async (offset) => {
  const t = await testSlack({ review: { expireAfter: "1h" } });
  const card = await t.draft();
  const { id, requests } = await t.run();
  t.clock.advance(Date.parse(requests[0].expiresAt) + offset - t.clock.now());
  const slow = t.slack.fault("users.info", { hold: "before", when: ({ user }) => user === "U0BEN" });
  await t.ben.click(card, "Approve");
  t.clock.advance(2000);
  await t.done(slow.release());
  await t.after(2000);
  const ends = (await t.runtime.audit(id))
    .map(({ kind }) => kind)
    .filter((kind) => /^run\.(completed|expired)/.test(kind));
  expect([ends, t.published().length]).toEqual(offset < 0 ? [["run.completed"], 1] : [["run.expired"], 0]);
});

test("the latest seal is posted once a day", async () => {
  const t = await testSlack({ audit: { sealChannel: "#review" } });
  await t.draft();
  for (let hours = 0; hours < 30; hours += 3) {
    await t.after(3 * HOUR);
    await t.restart();
  }
  expect(t.cards(REVIEW).map(textOf)).toEqual(
    Array(2).fill(expect.stringMatching(/audit verify --seal \d+:[\da-f]{64}/)),
  );
});

test.each(["running", "stopped"])(
  "a review that expires while the app is %s has no approver and no buttons",
  async (state) => {
    const t = await testSlack({ review: { expireAfter: "1h" } });
    const card = await t.draft();
    if (state === "stopped") await t.stop();
    t.clock.advance(2 * HOUR);
    if (state === "stopped") await t.start();
    await t.after(2000);
    expect([(await t.run()).status, labels(t.card())]).toEqual(["expired", []]);

    await t.click(t.ben, card, "Approve");
    const trail = await t.runtime.audit((await t.run()).id);
    expect(trail.filter(({ actor }) => actor === "U0BEN").map(({ kind }) => kind)).toEqual(["response.refused"]);
    expect(trail.map(({ kind }) => kind)).not.toContain("response.accepted");
    expect([t.lastNote(t.ben), t.published()]).toEqual([expect.stringContaining("has expired"), []]);
  },
);
