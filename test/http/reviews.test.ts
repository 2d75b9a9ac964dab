import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { dueRequests } from "../../src/store/requests.js";
import { labels, NEWS, REVIEW, textOf } from "../support/slack.js";
import { DEPLOY, testApi } from "./support.js";

const SECOND = { title: DEPLOY.title, body: "One migration." };

test("an approval names its version, text, digest and every voter", async () => {
  const t = await testApi({ review: { quorum: 2 } });
  const id = await t.ci.ask();
  const answer = t.ci.read(`/reviews/${id}?wait=60`);
  await t.holding(1);
  expect(textOf(t.reviewCard())).toContain("Requested by the program `ci`");
  expect(labels(t.reviewCard())).toEqual(["Approve", "Revise", "Reject"]);

  await t.click(t.ben, t.reviewCard(), "Approve");
  expect(await t.ci.read(`/reviews/${id}`)).toMatchObject({ status: "pending", by: [] });
  await t.click(t.chloe, t.reviewCard(), "Approve");

  const digest = createHash("sha256")
    .update(JSON.stringify({ body: DEPLOY.body, title: DEPLOY.title }))
    .digest("hex");
  expect(await answer).toMatchObject({
    id,
    status: "approved",
    version: 1,
    digest,
    ...DEPLOY,
    by: ["U0BEN", "U0CHLOE"],
  });
});

test("a long-poll whose time is up says pending", async () => {
  const t = await testApi();
  const answer = t.ci.read(`/reviews/${await t.ci.ask()}?wait=30`);
  await t.holding(1);
  await t.after(30_000);
  expect(await answer).toMatchObject({ status: "pending" });
});

test.each([
  [
    "rejected",
    (t) => t.reply(t.ben, t.reviewCard(), "reject: not on a Friday"),
    { by: ["U0BEN"], feedback: "not on a Friday" },
  ],
  ["expired", (t) => t.after(60_000), { by: [] }],
  ["cancelled", (t, id) => t.ci.post(`/reviews/${id}/cancel`), { by: [] }],
  ["cancelled", (t, id) => t.cli(`runs cancel ${id}`).then(() => t.after(1000)), { by: [] }],
])("a long-poll hears that the review is %s", async (status, end, facts) => {
  const t = await testApi({ review: { expireAfter: "1m" } });
  const id = await t.ci.ask();
  const answer = t.ci.read(`/reviews/${id}?wait=200`);
  await t.holding(1);
  await end(t, id);
  expect(await answer).toMatchObject({ status, ...facts });
});

test("after revise, the next version goes on the same card, once, and needs its own approval", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  const first = t.reviewCard();
  await t.reply(t.ben, first, "one migration at a time");
  await t.restart();
  expect(await t.ci.read(`/reviews/${id}?wait=9`)).toMatchObject({
    status: "revise",
    version: 1,
    feedback: "one migration at a time",
  });

  expect((await t.ci.submit(id, 3, SECOND)).body.code).toBe("wrong-version");
  const answers = await Promise.all([t.ci.submit(id, 2, SECOND), t.ci.submit(id, 2, SECOND)]);
  for (const { body } of answers) expect(body).toMatchObject({ status: "pending", version: 2, ...SECOND });
  expect((await t.ci.submit(id, 2, DEPLOY)).body.code).toBe("version-taken");
  expect(t.cards(REVIEW)).toHaveLength(1);

  await t.click(t.ben, first, "Approve");
  expect((await t.ci.read(`/reviews/${id}`)).status).toBe("pending");
  await t.click(t.ben, t.reviewCard(), "Approve");
  expect(await t.ci.read(`/reviews/${id}`)).toMatchObject({ status: "approved", version: 2, ...SECOND });
});

test("a version that people can still approve, or have approved, cannot be replaced", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  expect(await t.ci.submit(id, 2, SECOND)).toMatchObject({ status: 409, body: { code: "not-revising" } });
  await t.click(t.ben, t.reviewCard(), "Approve");
  expect((await t.ci.submit(id, 2, SECOND)).status).toBe(409);
  expect(await t.ci.read(`/reviews/${id}`)).toMatchObject({ status: "approved", version: 1, ...DEPLOY });
});

test("a call that is repeated late is not given the approval of a newer text", async () => {
  const t = await testApi();
  const ask = () => t.ci.post("/reviews", DEPLOY, { "idempotency-key": "deploy-1.4" });
  const { id } = (await ask()).body;
  await t.reply(t.ben, t.reviewCard(), "shorter");
  await t.ci.submit(id, 2, SECOND);
  await t.reply(t.ben, t.reviewCard(), "only staging");
  const third = { title: "Deploy 1.4 to staging?" };
  await t.ci.submit(id, 3, third);
  await t.click(t.ben, t.reviewCard(), "Approve");

  for (const { status, body } of [await ask(), await t.ci.submit(id, 1, DEPLOY), await t.ci.submit(id, 2, SECOND)])
    expect([status, body.code, body.detail]).toEqual([409, "superseded", expect.stringContaining(id)]);
  expect((await t.ci.submit(id, 3, third)).body.status).toBe("approved");
});

test("feedback sent while the caller is revising answers its next version", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  await t.reply(t.ben, t.reviewCard(), "shorter");
  await t.reply(t.chloe, t.reviewCard(), "name the window");
  const { body } = await t.ci.submit(id, 2, SECOND);
  expect(body).toMatchObject({ status: "revise", feedback: "name the window", version: 2, by: ["U0CHLOE"] });
});

const REJECTED = { status: "rejected", version: 1, by: ["U0CHLOE"], feedback: "too late" };

test("a rejection sent while the caller is revising ends the review at once", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  await t.reply(t.ben, t.reviewCard(), "shorter");
  await t.reply(t.chloe, t.reviewCard(), "reject: too late");
  expect(await t.ci.read(`/reviews/${id}`)).toMatchObject(REJECTED);
  expect(textOf(t.reviewCard())).toMatch(/Rejected\* by <@U0CHLOE>[\s\S]*too late/);
  expect((await t.ci.submit(id, 2, SECOND)).body.detail).toContain("is rejected");
});

test("so does one that comes before the caller has been asked", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  await t.done(
    Promise.all([
      t.runtime.respond(`${id}.1`, { decision: "revise", feedback: "shorter", by: "U0BEN" }),
      t.runtime.respond(`${id}.1`, { decision: "reject", feedback: "too late", by: "U0CHLOE" }),
    ]),
  );
  expect(await t.ci.read(`/reviews/${id}`)).toMatchObject(REJECTED);
});

test("a review expires if its next version does not come in time, and only then", async () => {
  const t = await testApi({ review: { expireAfter: "60m" } });
  const minutes = (count) => t.after(count * 60_000);
  const id = await t.ci.ask();
  const status = async () => (await t.ci.read(`/reviews/${id}`)).status;
  await minutes(30);
  await t.reply(t.ben, t.reviewCard(), "shorter");
  await minutes(50);
  expect((await t.ci.submit(id, 2, SECOND)).body.status).toBe("pending");
  await t.reply(t.ben, t.reviewCard(), "shorter still");
  await minutes(50);
  await t.reply(t.chloe, t.reviewCard(), "name the window");
  await t.restart();
  expect(await status()).toBe("revise");
  await minutes(11);
  expect(await status()).toBe("expired");
  expect(textOf(t.reviewCard())).toContain("No new version came");
  expect(await dueRequests(t.app.engine.db, Number.MAX_SAFE_INTEGER, 1)).toEqual([]);
});

test("the card shows all of a program's text, and excepts no requester", async () => {
  const t = await testApi();
  const body =
    '<!-- one -->\n\n[two]: https://three.example "four"\n\n![five](https://six.example)\n\n```seven eight\n```';
  await t.ci.ask({ title: `${"Long ".repeat(300)}zero`, body });
  for (const word of ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"])
    expect(textOf(t.reviewCard())).toContain(word);
  expect(textOf(t.reviewCard())).toContain("any full member");
  expect(JSON.stringify(t.reviewCard())).not.toContain("but the requester");
});

test("while the caller is awaited, people are shown no card and get no reminder", async () => {
  const t = await testApi({ review: { approvers: ["U0BEN"], remindAfter: "1h" } });
  await t.ci.ask();
  await t.reply(t.ben, t.reviewCard(), "shorter");
  const posted = t.thread(t.reviewCard()).length;
  await t.after(2 * 86_400_000);
  await t.after(60_000);
  expect(t.cards(REVIEW).map(labels)).toEqual([[]]);
  expect(t.thread(t.reviewCard())).toHaveLength(posted);
  const { runs } = await t.ci.read("/runs?stalled=true");
  expect(runs).toMatchObject([{ trouble: { cause: "awaiting-caller", remedies: ["cancel"] } }]);
});

test("a final version cannot be sent back", async () => {
  const t = await testApi();
  const id = await t.ci.ask({ ...DEPLOY, final: true });
  await t.reply(t.ben, t.reviewCard(), "what is in it?");
  expect(labels(t.reviewCard())).toEqual(["Approve", "Reject"]);
  expect((await t.ci.read(`/reviews/${id}`)).status).toBe("pending");
});

test("a named policy is laid over the default one, and no other can be picked", async () => {
  const policies = { production: { channel: NEWS, quorum: 2 } };
  const t = await testApi({ review: { approvers: ["U0BEN", "U0CHLOE"] }, own: { policies } });
  for (const stray of [{ policy: "lax" }, { policy: "constructor" }, { webhook: "http://127.0.0.1/" }])
    expect(await t.ci.post("/reviews", { ...DEPLOY, ...stray })).toMatchObject({
      status: 422,
      body: { code: "not-configured" },
    });
  expect((await t.ci.post("/reviews", { ...DEPLOY, approvers: ["U0DEV"] })).status).toBe(400);
  expect((await t.ci.post("/reviews?policy=production", DEPLOY)).status).toBe(400);
  const misplaced = await t.ci.post("/runs", { workflow: "approval", input: { ...DEPLOY, policy: "production" } });
  expect([misplaced.status, misplaced.body.detail]).toEqual([422, expect.stringContaining('"policy"')]);

  const id = await t.ci.ask({ ...DEPLOY, policy: "production" });
  for (const person of [t.dev, t.ben, t.chloe]) await t.click(person, t.card(NEWS), "Approve");
  expect(await t.ci.read(`/reviews/${id}`)).toMatchObject({
    status: "approved",
    policy: "production",
    by: ["U0BEN", "U0CHLOE"],
  });
});

test("nobody can approve a new version under a policy that has been removed", async () => {
  const own = { policies: { production: { approvers: ["U0BEN"] } } };
  const t = await testApi({ own });
  const id = await t.ci.ask({ ...DEPLOY, policy: "production" });
  await t.reply(t.ben, t.reviewCard(), "shorter");
  own.policies = {};
  await t.restart();
  await t.ci.submit(id, 2, SECOND);
  await t.reply(t.dev, t.reviewCard(), "approve");
  expect(await t.ci.read(`/reviews/${id}`)).toMatchObject({
    status: "pending",
    version: 2,
    problem: expect.any(String),
  });
});

test("a review whose card cannot be posted says why", async () => {
  const t = await testApi({ review: { channel: "C0NOWHERE" } });
  expect(await t.ci.read(`/reviews/${await t.ci.ask()}`)).toMatchObject({
    status: "pending",
    problem: expect.stringContaining("/invite"),
  });
});

test("a thousand long-polls read nothing while they wait, and end when the server stops", async () => {
  const t = await testApi();
  const id = await t.ci.ask();
  const { db } = t.app.engine;
  const query = db.query.bind(db);
  let reads = 0;
  db.query = (...args) => {
    reads++;
    return query(...args);
  };
  async function readsInTenSeconds() {
    reads = 0;
    for (let second = 0; second < 10; second++) await t.after(1000);
    return reads;
  }
  await readsInTenSeconds();
  const idle = await readsInTenSeconds();

  const polls = [];
  while (polls.length < 1000) {
    polls.push(...Array.from({ length: 250 }, () => t.ci.read(`/reviews/${id}?wait=200`)));
    await t.holding(polls.length);
  }
  expect(await readsInTenSeconds()).toBe(idle);
  await t.stop();
  expect(new Set((await Promise.all(polls)).map(({ status }) => status))).toEqual(new Set(["pending"]));
  expect((await t.ci.get(`/reviews/${id}`)).status).toBe(503);
});
