import { expect, test } from "vitest";
import { fireDeadlines } from "../../src/runtime/reviews/deadlines.js";
import { foldDeadlines } from "../../src/slack/out/deadlines.js";
import { Superseded } from "../../src/store/database.js";
import { firstInLane } from "../../src/store/mail.js";
import { sql } from "../support/database.js";
import { GENERAL, labels, testSlack, textOf } from "../support/slack.js";
import { addApp, eventually, kindsOf, loseJob } from "./replicas.js";

async function threeApps({ skipPauses = true, ...options } = {}) {
  const t = await testSlack(options);
  if (!skipPauses) {
    t.clock.sleep = (ms) => new Promise((resolve) => t.clock.after(ms, resolve));
    await t.restart();
  }
  const apps = [await addApp(t), await addApp(t), t.app];
  // One replica's work can give another more.
  t.quiet = async () => {
    for (const { engine } of [...apps, ...apps]) await engine.idle();
  };
  return Object.assign(t, { apps });
}

const callsOf = ({ slack }, name) => slack.calls.filter(({ method }) => method === name);
const refusals = ({ slack }) => slack.calls.filter(({ result }) => result?.ok === false);

test("a reminder, an escalation and an expiry each fire once, though every replica sees them fall due", async () => {
  const t = await threeApps({
    review: { remindAfter: "4h", escalateAfter: "5h", escalateTo: ["U0CHLOE"], expireAfter: "6h" },
  });
  const card = await t.draft();
  for (const hours of ["4h", "1h", "1h"]) {
    t.clock.advance(hours);
    await Promise.all(t.apps.map(({ engine }) => fireDeadlines(engine, engine.catchUp, () => false)));
    await t.quiet();
  }
  expect((await kindsOf(t.runtime, (await t.run()).id)).slice(-5)).toEqual([
    "request.opened",
    "request.reminded",
    "request.escalated",
    "request.expired",
    "run.expired",
  ]);
  expect([t.thread(card).length, t.directMessages(t.ana).length]).toEqual([2, 1]);
});

test("a replica that wakes with a deadline's notice in hand leaves the reminder that another has made of it", async () => {
  const t = await testSlack({ review: { remindAfter: "4h" } });
  const card = await t.draft();
  const { engine, desk } = t.app;
  await engine.outbox.stop();
  t.clock.advance("4h");
  await fireDeadlines(engine, engine.catchUp, () => false);
  const notice = await firstInLane(engine.db, "outbox", "deadlines");
  await foldDeadlines(desk, notice);
  const late = await foldDeadlines(desk, notice).catch((error) => error);
  await t.restart();
  await t.quiet();
  expect([t.thread(card).length, late]).toEqual([1, expect.any(Superseded)]);
});

test("replicas share a method's allowance, and Slack refuses none of their calls", async () => {
  const t = await threeApps();
  const ask = (_, n) => t.apps[n % 3].desk.api.call("conversations.info", { channel: GENERAL });
  const before = callsOf(t, "conversations.info").length;
  const results = await Promise.allSettled(Array.from({ length: 90 }, ask));
  expect([results.filter(({ value }) => value).length, refusals(t)]).toEqual([50 - before, []]);
});

test("replicas share a channel's allowance of posts", async () => {
  const t = await threeApps({ skipPauses: false });
  await Promise.all([1, 2, 3, 4, 5, 6].map((n) => t.ana.command(GENERAL, `/draft topic ${n}`)));
  const booked = async () => {
    const [pace] = await sql(t.database, "SELECT value FROM records WHERE key = ?", `chat.postMessage ${GENERAL}`);
    return JSON.parse(pace.value).slots.filter((slot) => slot > t.clock.now()).length;
  };
  await eventually(async () => [await booked(), t.cards().length]).toEqual([3, 3]);
  await eventually(() => {
    t.clock.advance("1s");
    return t.cards().length;
  }).toBe(6);
  expect(refusals(t)).toEqual([]);
});

test("while one update of a card is on its way, no replica sends a later one", async () => {
  const t = await threeApps();
  const card = await t.draft();
  const { id } = await t.run();
  const slow = t.slack.fault("chat.update", { hold: "before", times: 1 });
  for (const ordinal of [1, 2, 3]) {
    await t.runtime.respond(`${id}.${ordinal}`, { decision: "revise", feedback: "shorter", by: "U0BEN" });
    await Promise.all([t.runtime.settled(id), t.slack.until(() => slow.hits)]);
    for (const { engine } of t.apps) engine.outbox.kick(id);
  }
  expect(callsOf(t, "chat.update")).toHaveLength(1);
  slow.release();
  await t.quiet();
  const versions = callsOf(t, "chat.update").map(({ args }) => Number(/Version (\d)/.exec(textOf(args))[1]));
  expect([versions, versions.at(-1)]).toEqual([versions.toSorted(), 4]);
  expect([t.card().ts, labels(t.card())]).toEqual([card.ts, expect.arrayContaining(["Approve"])]);
});

test("a second card is removed even if the replica that posted it late never gets Slack's answer", async () => {
  const t = await testSlack();
  const post = t.slack.fault("chat.postMessage", { hold: "before", drop: "after", times: 1 });
  await t.ana.command(GENERAL, "/draft our launch");
  await t.slack.until(() => post.hits);
  const sleeper = await addApp(t);
  await loseJob(t, sleeper.engine.outbox.queue, (await t.run()).id);
  await t.slack.until(() => t.card());
  await t.quiet();
  const card = t.card();
  post.release();
  await eventually(() => callsOf(t, "chat.delete")[0]?.result).toMatchObject({ ok: true });
  expect(t.cards().map(({ ts }) => ts)).toEqual([card.ts]);
});

test("a stale update is put right even if it lands before the newer one has been recorded", async () => {
  const t = await testSlack();
  const card = await t.draft();
  const { id } = await t.run();
  const stale = t.slack.fault("chat.update", { hold: "before", times: 1 });
  await t.ben.reply(GENERAL, card.ts, "shorter");
  await t.slack.until(() => stale.hits);
  await t.runtime.settled(id);
  const sleeper = await addApp(t);
  const newer = t.slack.fault("chat.update", { hold: "after", times: 1, when: (args) => labels(args).length > 0 });
  const { stopped } = await loseJob(t, sleeper.engine.outbox.queue, id);
  await t.slack.until(() => newer.hits && labels(t.card()).length > 0 && textOf(t.card()).includes("Version 2"));
  const right = textOf(t.card());
  stale.release();
  await stopped;
  expect(textOf(t.card())).not.toBe(right);
  newer.release();
  await t.quiet();
  expect(textOf(t.card())).toBe(right);
});
