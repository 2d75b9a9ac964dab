import { beforeAll, describe, expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack/index.js";
import { jobIn, requestOn, runOn } from "../endurance/load.js";
import { gate } from "../support/runtime.js";
import { startReplicas } from "./support/replicas.js";

/** Bolt logs each request that could not be stored, and so got no ack. */
const OUTAGE = /The PostgreSQL database cannot be used|"from":"slack"/;

// The tests of each mode share three processes and one load, and the last of them checks the whole history.
let r: Awaited<ReturnType<typeof startReplicas>>;

function withReplicas(mode) {
  beforeAll(async () => {
    r = await startReplicas(mode);
    return r.close;
  });

  // Requests go to the replicas in turn, so of three that are sent together, each gets one.
  test("any replica takes a command, a reply, a click and a form", async () => {
    const inTurn = async (items, act) => expect(await Promise.all(items.map(act))).toEqual([true, true, true]);
    const teams = r.teams.slice(0, 3);
    const jobs = await Promise.all(teams.map((team) => r.start("draft", team)));
    const cards = (version) => Promise.all(jobs.map((job) => r.card(job, version)));
    const people = teams.map(({ approvers }) => r.slack.as(approvers[0]));

    await inTurn(await cards(1), r.reply);
    const second = await cards(2);
    await inTurn(second, async (card, n) => (await people[n].click(card, "Revise")).acked);
    await r.slack.until(() => people.every((person) => person.modal()));
    await inTurn(second, (card) => r.answer(card, "revise", (person) => person.submit({ feedback: "Warmer" })));
    await inTurn(await cards(3), r.approve);
    await Promise.all(jobs.map(r.approved));
    r.beginLoad();
  });
}

async function expectNothingLostOrRepeated(isExpected = (_complaint) => false) {
  const { violations, totals } = await r.verdict();
  expect([violations.filter((each) => !isExpected(each)), totals["runs stalled"]]).toEqual([[], 0]);
  expect(totals.runs).toBeGreaterThan(8);
}

/** A draft whose model call is under way, and the replica that makes it. */
async function beingWritten() {
  const asked = r.holdModel(r.nextJob());
  const started = await r.start("draft");
  await asked;
  return { started, writer: r.senderOf(`job${started.job}`, "Topic") };
}

describe("three replicas in HTTP mode", () => {
  withReplicas("http");

  test("the same click, sent to all three, counts once", async () => {
    const started = await r.start("refund");
    const card = await r.card(started);
    r.isForAll = (body) => body.includes("block_actions") && body.includes(runOn(card));
    expect(await r.approve(card)).toBe(true);
    await r.approved(started);
    expect((await r.auditOf(card)).filter((kind) => kind.startsWith("response."))).toEqual(["response.accepted"]);
  });

  test("one that is frozen as Stripe is about to pay records nothing on waking, and nothing is paid twice", async () => {
    const started = await r.start("refund");
    const card = await r.card(started);
    const payment = gate();
    r.stripe.before = ({ key }) => {
      if (!key?.startsWith(runOn(card))) return undefined;
      r.stripe.before = () => {};
      return payment.pass();
    };
    await r.approve(card);
    await payment.reached;
    const payer = r.senderOf("POST /v1/refunds", runOn(card));
    const wake = r.freeze(payer);
    await expect.poll(() => r.auditOf(card), { timeout: 60_000 }).toContain("run.completed");
    const record = await r.auditOf(card);

    payment.open();
    wake();
    // An orderly stop waits for the step, so by its end the sleeper has done all that it will.
    expect(await r.end(payer, "SIGTERM")).toBe(0);
    expect(await r.auditOf(card)).toEqual(record);
    expect(r.stripe.calls.filter(({ key }) => key?.startsWith(runOn(card)))).toHaveLength(2);
    expect(r.stripe.refunds.filter(({ charge }) => charge === `ch_${started.job}`)).toHaveLength(1);
    await r.add();
  });

  test("a second card, posted by one that was frozen, is removed", async () => {
    const { channel } = r.teams[0];
    const job = r.nextJob();
    // An earlier test's run may still have something to say in this channel.
    const isItsCard = (message) => message.channel === channel && jobIn(textOf(message)) === job;
    const post = r.slack.fault("chat.postMessage", { hold: "before", times: 1, when: isItsCard });
    const started = await r.start("draft");
    await r.slack.until(() => post.hits);
    const wake = r.freeze(r.senderOf(`channel=${channel}`, `job${job}`));
    const card = await r.card(started);
    // Of the two, the first to be recorded stays.
    const recorded = () => r.sql("SELECT 1 FROM countersign.posts WHERE channel = $1 AND ts = $2", channel, card.ts);
    await expect.poll(recorded, { timeout: 60_000 }).toHaveLength(1);
    post.release();
    await r.slack.until(() => r.cardsOf(started).length === 2);
    wake();
    await r.slack.until(() => r.cardsOf(started).length === 1);
    expect(r.cardsOf(started)[0].ts).toBe(card.ts);
  });

  test("a stale update, made by one that was frozen, is put right", async () => {
    const started = await r.start("draft");
    const first = await r.card(started);
    const update = r.slack.fault("chat.update", { hold: "before", times: 1, when: ({ ts }) => ts === first.ts });
    await r.reply(first);
    await r.slack.until(() => update.hits);
    const wake = r.freeze(r.senderOf(`ts=${first.ts}`, "blocks="));
    const second = await r.card(started, 2);
    update.release();
    await r.slack.until(() => requestOn(r.cardsOf(started)[0]) !== requestOn(second));
    wake();
    expect(textOf(await r.card(started, 2))).toBe(textOf(second));
  });

  test("nothing was lost or repeated", () => expectNothingLostOrRepeated());
});

describe("three replicas in Socket Mode", () => {
  withReplicas("socket");

  test("kill -9 of one moves its work in under 10 s", async () => {
    const { started, writer } = await beingWritten();
    const askedAgain = r.holdModel(started.job);
    const killedAt = performance.now();
    await r.end(writer, "SIGKILL");
    (await askedAgain)();
    const seconds = (performance.now() - killedAt) / 1000;
    console.log(`The work moved in ${seconds.toFixed(1)} s.`);
    expect(seconds).toBeLessThan(10);
    await Promise.all([r.card(started), r.add()]);
  });

  test("SIGTERM of one hands a step that outlasts its grace over, without waiting for a lock to run out", async () => {
    const { started, writer } = await beingWritten();
    const askedAgain = r.holdModel(started.job);
    const [code, answer] = await Promise.all([r.end(writer, "SIGTERM"), askedAgain]);
    const held = await r.sql(
      `SELECT stalled_count, tries::int FROM bullmq.job JOIN countersign.runs ON runs.id = job.name
       WHERE queue = 'runs' AND title = $1`,
      `job${started.job}`,
    );
    expect([code, held]).toEqual([0, [{ stalled_count: 0, tries: 1 }]]);
    answer();
    await Promise.all([r.card(started), r.add()]);
  });

  test("after PostgreSQL crashes, an acknowledged click counts, a missed reply is found, and all carry on", async () => {
    const jobs = await Promise.all([r.start("refund"), r.start("draft")]);
    const [refund, draft] = await Promise.all(jobs.map((job) => r.card(job)));
    const reading = r.slack.fault("conversations.replies", { hold: "before", when: ({ ts }) => ts === refund.ts });
    expect(await r.approve(refund)).toBe(true);
    await r.postgres.crash();
    reading.release();
    await r.untilAllSay(503);
    expect(await r.reply(draft)).toBe(false);
    await r.postgres.start();
    await Promise.all([r.approved(jobs[0]), r.card(jobs[1], 2), r.untilAllSay(200)]);
  });

  test("nothing was lost or repeated", () => expectNothingLostOrRepeated((logged) => OUTAGE.test(logged)));
});
