import { StepError } from "countersign";
import { describe, expect, test } from "vitest";
import { METHODS } from "../../src/slack/methods.js";
import { makeReadOnly } from "../support/database.js";
import { GENERAL, labels, NEWS, testSlack, textOf } from "../support/slack.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const YEAR = 365 * 24 * HOUR;
const OPEN = "apps.connections.open";

function everyCall(t, fault) {
  const faults = Object.keys(METHODS).map((method) => t.slack.fault(method, fault));
  return () => faults.map((each) => each.clear());
}

/** Ends just after a failed try, which is the worst moment for a service to come back. */
async function threeHours(t) {
  for (let step = 0; step < 9; step++) await t.after(20 * MINUTE);
}

describe("after three hours", () => {
  test("of Slack failing, an approval and a new draft go through within a minute", async () => {
    const t = await testSlack();
    const card = await t.draft();
    const end = everyCall(t, { status: 503 });
    await t.click(t.ben, card, "Approve");
    await t.draft("another");
    await threeHours(t);
    expect(await t.runtime.listStalled()).toMatchObject([{ cause: "slack-unreachable" }, {}]);
    end();
    await t.after(MINUTE);
    expect([t.published().length, t.cards().map((each) => labels(each).includes("Approve"))]).toEqual([
      1,
      [false, true],
    ]);
  });

  test("of the model failing, the draft arrives within a minute, and the stall was recorded once", async () => {
    let isDown = true;
    const script = () => {
      if (isDown) throw new StepError("model-unavailable", "The model server failed.", { transient: true });
      return "At last.";
    };
    const t = await testSlack({ script });
    await t.draft();
    await threeHours(t);
    expect(textOf(t.card())).toContain("The model server failed");
    isDown = false;
    await t.after(MINUTE);
    expect(t.cards().map(textOf)).toEqual([expect.stringContaining("At last.")]);
    const audit = await t.runtime.audit((await t.run()).id);
    expect(audit.filter(({ kind }) => kind === "run.stalled")).toHaveLength(1);
  });

  test("of the bot token being refused, which is logged once, the approval counts within a minute", async () => {
    const t = await testSlack();
    const card = await t.draft();
    const end = everyCall(t, { error: "token_revoked" });
    await t.click(t.ben, card, "Approve");
    await threeHours(t);
    expect([t.app.trouble(), t.logs.filter(({ level }) => level === "error")]).toMatchObject([
      "Slack token",
      [{ message: expect.stringMatching(/token_revoked.*SLACK_BOT_TOKEN/) }],
    ]);
    end();
    await t.after(MINUTE);
    expect([t.app.trouble(), t.published().length]).toEqual([undefined, 1]);
  });
});

describe("the socket", () => {
  test.each(["refresh_requested", "warning"])("is replaced after %s, with no gap", async (reason) => {
    const t = await testSlack();
    const card = await t.draft();
    const slow = t.slack.fault(OPEN, { hold: "before" });
    t.slack.disconnect(reason);
    await t.slack.until(() => slow.hits);
    expect([await t.reply(t.ben, card, "shorter"), t.app.isReady()]).toMatchObject([{ acked: true }, true]);
    slow.release();
    await t.slack.until(() => t.slack.openSockets() === 2);
    await t.click(t.ben, t.card(), "Approve");
    expect(t.published()).toEqual(["Draft number 2 of the text."]);
  });

  test.each([{ error: "service_unavailable" }, { retryAfter: 20 }])(
    "is asked for at least every 30 seconds while Slack answers %j",
    async (fault) => {
      const t = await testSlack();
      const began = t.clock.now();
      t.slack.fault(OPEN, { ...fault, times: 12 });
      t.slack.disconnect();
      await t.slack.until(() => t.slack.openSockets() === 2);
      expect(t.clock.now() - began).toBeLessThanOrEqual(12 * 30_000);
    },
  );

  test("is given up, with the cause, once its token is revoked", async () => {
    const t = await testSlack();
    t.slack.fault(OPEN, { error: "token_revoked" });
    t.slack.disconnect();
    await expect.poll(() => t.logs.at(-1)?.message, { timeout: 20_000 }).toMatch(/token_revoked.*SLACK_APP_TOKEN/);
  });
});

describe.each([
  ["hours", 5 * HOUR],
  ["years", 3 * YEAR],
])("when the clock jumps by %s", (_, far) => {
  test("back, what was paced or put off goes on, and new runs sort last", async () => {
    const down = new StepError("model-unavailable", "The model server failed.", { transient: true });
    const t = await testSlack({ script: ["One.", "Two.", "Three.", down, down, down, "Four.", "Five."] });
    await t.draft("first");
    await t.draft("second");
    t.slack.fault("chat.postMessage", { retryAfter: 30, times: 1 });
    await t.draft("put off");
    await t.draft("stalled");
    t.setClock(-far);
    for (const pause of [1000, MINUTE]) await t.after(pause);
    await t.draft("last");
    expect(t.cards().map((card) => labels(card).includes("Approve"))).toEqual(Array(5).fill(true));
    const ids = new Map((await t.runtime.listRuns()).map(({ id, title }) => [id, title]));
    expect(ids.get([...ids.keys()].sort().at(-1))).toBe("last");
  });

  test("back while the app is stopped, a stalled run goes on", async () => {
    const down = new StepError("model-unavailable", "The model server failed.", { transient: true });
    const t = await testSlack({ script: [down, down, down, "At last."] });
    await t.draft();
    await t.stop();
    t.setClock(-far);
    await t.done(t.start());
    expect(textOf(t.card())).toContain("At last.");
  });

  test("ahead of Slack's, a publication whose answer was lost still appears once", async () => {
    const t = await testSlack();
    const card = await t.draft();
    t.setClock(far);
    const lost = t.slack.fault("chat.postMessage", {
      drop: "after",
      times: 1,
      when: ({ channel }) => channel === NEWS,
    });
    await t.click(t.ben, card, "Approve");
    expect([lost.hits, t.published().length, (await t.run()).status]).toEqual([1, 1, "completed"]);
  });

  test("ahead and back again, a review is reminded of once and can still be approved", async () => {
    const t = await testSlack({ review: { approvers: ["U0BEN"], remindAfter: HOUR } });
    const card = await t.draft();
    for (const offset of [far, far, 0, 0]) {
      t.setClock(offset);
      await t.after(1000);
    }
    await t.reply(t.ben, card, "approve");
    const kinds = (await t.runtime.audit((await t.run()).id)).map(({ kind }) => kind);
    expect([kinds.filter((kind) => kind === "request.reminded").length, t.published().length]).toEqual([1, 1]);
  });
});

test("a rate-limited channel with a long queue delays neither another channel nor a modal", async () => {
  const t = await testSlack({ mode: "http" });
  t.slack.fault("chat.postMessage", { retryAfter: 600, when: ({ channel }) => channel === GENERAL });
  for (const person of [t.ana, t.chloe, t.dev]) await t.done(person.command(GENERAL, "/draft held up"));
  const began = t.clock.now();
  const card = await t.draft("elsewhere", NEWS);
  await t.openModal(t.ben, card, "Revise");
  expect([t.cards(GENERAL), t.clock.now() - began]).toEqual([[], 0]);
});

test("while the database takes no writes, a note is not sent again and again, and the log says so once", async () => {
  const t = await testSlack();
  const card = await t.draft();
  const noting = t.slack.fault("response_url", { hold: "after", times: 1 });
  await t.ana.click(card, "Approve");
  await t.slack.until(() => noting.hits);
  const mend = await makeReadOnly(t.database, t.app.engine.db);
  await t.done(noting.release());
  const [notes, logged] = [t.ana.notes().length, t.logs.length];
  await t.ben.reply(GENERAL, card.ts, "approve", { deliver: false });
  await threeHours(t);
  expect([t.ana.notes().length, t.app.trouble(), t.logs.slice(logged)]).toMatchObject([
    notes,
    "database",
    [{ level: "error", message: expect.stringContaining("is read-only") }],
  ]);
  await mend();
  await t.after(1000);
  await t.slack.until(() => t.published().length);
  expect(t.app.trouble()).toBeUndefined();
});
