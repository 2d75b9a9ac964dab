import { workflow } from "countersign";
import { expect, onTestFinished, test } from "vitest";
import { sql, storedIn } from "../support/database.js";
import draft from "../support/plain-draft.js";
import { gate, reviewOf, step } from "../support/runtime.js";
import { testSlack, textOf } from "../support/slack.js";
import { eventually, kindsOf, testReplicas } from "./replicas.js";

const BY_ANA = { by: "ana" };
const APPROVE = { decision: "approve", by: "ben" };

/** The newer code stamps a text between its approval and its publication. A slow step runs beside the review. */
function releases({ beside = () => {}, beforeStamp = () => {} } = {}) {
  const write = step("write", (text) => text);
  const review = reviewOf("review");
  const stamp = step("stamp", async ({ request }) => {
    await beforeStamp();
    return { request: { subject: `${request.subject}, stamped` } };
  });
  const publish = step("publish", ({ request }, ctx) => ctx.output(request.subject));
  const begun = () =>
    workflow({ name: "announce", start: write }).edge(write, review).edge(write, step("beside", beside));
  return {
    older: [begun().edge(review.approved, publish).build()],
    newer: [begun().edge(review.approved, stamp).edge(stamp, publish).build()],
  };
}

const waiting = async (replica) => replica.settled((await replica.start("announce", "Hello", BY_ANA)).id);

test("a replica that lacks a workflow leaves its runs to one that has it, however busy that is", async () => {
  const t = await testReplicas();
  const busy = gate();
  const { older } = releases();
  const added = workflow({ name: "added", start: step("only", () => busy.pass()) }).build();
  const old = await t.add(older);
  const fresh = await t.add([...older, added], { limits: { modelCalls: 1 } });
  // One more than it takes at once.
  const runs = await Promise.all(Array.from({ length: 9 }, (_, n) => fresh.start("added", n, BY_ANA)));
  await eventually(() => t.sql("SELECT 1 FROM bullmq.job WHERE attempts_started > 2")).not.toEqual([]);
  busy.open();
  for (const { id } of runs) {
    await old.settled(id);
    expect(await kindsOf(old, id)).toEqual(["run.started", "run.completed"]);
  }
});

test("a replica that lacks a workflow leaves what people type to one that can clean it", async () => {
  const clean = (typed) => typed.replace("a secret", "nothing");
  const t = await testSlack({ mode: "http", workflows: [{ ...draft, graph: { ...draft.graph, clean } }] });
  const card = await t.draft();
  const fresh = t.app;
  onTestFinished(() => fresh.close(0));
  // From here on, Slack's requests and the inbox go to the one that lacks it.
  await fresh.engine.inbox.stop();
  await t.start({ workflows: [] });
  await t.reply(t.ben, card, "Mention a secret");
  expect(await sql(t.database, "SELECT 1 FROM audit WHERE kind = 'response.accepted'")).toEqual([]);

  await t.app.close(0);
  await t.start();
  await eventually(() => t.clock.advance("1s") ?? textOf(t.card())).toContain("Version 2");
  const stored = await storedIn(t.database);
  expect([stored.includes("Mention nothing"), stored.includes("a secret")]).toEqual([true, false]);
});

test("through the library, such a replica refuses typed text and takes an approval", async () => {
  const t = await testReplicas();
  const [lacking, fresh] = [await t.add([]), await t.add(releases().older)];
  const { id, requests } = await waiting(fresh);
  const rejection = lacking.respond(requests[0].id, { decision: "reject", feedback: "a secret", by: "ben" });
  await expect(rejection).rejects.toMatchObject({ code: "other-replica" });
  expect(await storedIn(t.database)).not.toContain("a secret");
  expect(await lacking.respond(requests[0].id, APPROVE)).toEqual({ accepted: true });
  expect((await lacking.settled(id)).outputs).toEqual(["Hello"]);
});

test("an approval that reaches older code goes on through the newer code's node", async () => {
  const t = await testReplicas();
  const { older, newer } = releases();
  const [old, fresh] = [await t.add(older), await t.add(newer)];
  for (const { id, requests } of await Promise.all([1, 2, 3, 4].map(() => waiting(fresh)))) {
    await old.respond(requests[0].id, APPROVE);
    expect(await old.settled(id)).toMatchObject({ status: "completed", outputs: ["Hello, stamped"] });
    expect(await kindsOf(old, id)).not.toContain("run.stalled");
  }
});

test("older code gives a run up when newer code takes an answer to it in mid-step", async () => {
  const t = await testReplicas();
  const slow = gate();
  const { older, newer } = releases({ beside: () => slow.pass() });
  const old = await t.add(older);
  const { id } = await old.start("announce", "Hello", BY_ANA);
  await slow.reached;
  const fresh = await t.add(newer);
  await fresh.respond(`${id}.1`, APPROVE);
  slow.open();
  expect(await old.settled(id)).toMatchObject({ status: "completed", outputs: ["Hello, stamped"] });
  expect(await kindsOf(old, id)).not.toContain("run.stalled");
});

test("after a rollback a waiting run goes on, and one at a node that is gone stalls until the code is back", async () => {
  const t = await testReplicas();
  const stamping = gate();
  const { older, newer } = releases({ beforeStamp: () => stamping.pass() });
  const [old, fresh] = [await t.add(older), await t.add(newer)];
  const [unanswered, approved] = [await waiting(fresh), await waiting(fresh)];
  await fresh.respond(approved.requests[0].id, APPROVE);
  await stamping.reached;
  await fresh.close({ grace: 0 });

  await old.respond(unanswered.requests[0].id, APPROVE);
  expect(await old.settled(unanswered.id)).toMatchObject({ status: "completed", outputs: ["Hello"] });
  expect(await old.settled(approved.id)).toMatchObject({ status: "stalled", stall: { cause: "changed-code" } });
  stamping.open();
  const again = await t.add(newer);
  expect(await again.settled(approved.id)).toMatchObject({ status: "completed", outputs: ["Hello, stamped"] });
});
