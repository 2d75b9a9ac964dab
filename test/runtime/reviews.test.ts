import { executor, humanReview, StepError, workflow } from "countersign";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { announcements, gate, reviewOf, step, testRuntime } from "../support/runtime.js";

describe("the review cycle", () => {
  test("after two revisions and a restart, version 3 is published byte for byte and nothing runs again", async () => {
    const { flow, written, published } = announcements();
    const t = await testRuntime([flow]);
    const frozenAt = t.clock.now();
    let run = await t.start("launch");
    run = await t.answer(run.requests[0], "revise", { feedback: "shorter" });
    run = await t.answer(run.requests[0], "revise", { feedback: "warmer" });
    await t.restart();
    expect((await t.runtime.settled(run.id)).requests).toEqual(run.requests);
    expect(run.requests).toMatchObject([{ version: 3, subject: { text: written[2] } }]);

    run = await t.answer(run.requests[0], "approve");
    expect(run).toMatchObject({ status: "completed", outputs: [{ text: written[2] }], requests: [] });
    expect(published).toEqual([written[2]]);
    expect(written).toHaveLength(3);
    // So nothing can have ordered the versions by time.
    expect(t.clock.now()).toBe(frozenAt);
  });

  test("a draft that is revised and then rejected reaches no output", async () => {
    const { flow, published } = announcements();
    const t = await testRuntime([flow]);
    let run = await t.start("launch");
    run = await t.answer(run.requests[0], "revise", { feedback: "shorter" });
    run = await t.answer(run.requests[0], "reject", { feedback: "off brand" });
    expect(run).toMatchObject({ status: "rejected", outputs: [] });
    expect(published).toEqual([]);
  });

  test("two runs answered in reverse order each publish their own text", async () => {
    const { flow, published } = announcements();
    const t = await testRuntime([flow]);
    const [first, second] = [await t.start("one"), await t.start("two")];
    await t.answer(second.requests[0], "approve");
    await t.answer(first.requests[0], "approve");
    expect(published).toEqual(["two (take 2)", "one (take 1)"]);
  });

  test("a review with no deadline can be answered after 30 days", async () => {
    const t = await testRuntime([announcements().flow]);
    const run = await t.start("launch");
    t.clock.advance(30 * 86_400_000);
    expect(await t.answer(run.requests[0], "approve")).toMatchObject({ status: "completed" });
  });

  test("the hundredth revision works as the first did", async () => {
    const review = reviewOf("review", z.number());
    const bump = executor({ id: "bump", input: review.revised, run: ({ request }) => request.subject + 1 });
    const flow = workflow({ name: "count", start: review, limits: { supersteps: 3 } })
      .edge(review.revised, bump)
      .edge(bump, review)
      .build();
    const t = await testRuntime([flow]);
    let run = await t.start(0);
    for (let round = 0; round < 100; round++) run = await t.answer(run.requests[0], "revise", { feedback: "again" });
    expect(run.requests).toMatchObject([{ version: 101, subject: 100 }]);
  });

  test("every request, response and effect is in the audit trail", async () => {
    const t = await testRuntime([announcements().flow]);
    let run = await t.start("launch");
    await t.runtime.respond(run.requests[0].id, { decision: "approve", by: "ana" });
    run = await t.answer(run.requests[0], "revise", { feedback: "shorter" });
    await t.answer(run.requests[0], "approve");
    const trail = await t.runtime.audit(run.id);
    expect(trail.map(({ kind, actor }) => [kind, actor].join(" ").trim())).toEqual([
      "run.started ana",
      "request.opened",
      "response.refused ana",
      "response.accepted ben",
      "request.opened",
      "response.accepted ben",
      "effect.begun",
      "effect.done",
      "run.completed",
    ]);
    expect(trail[3].content).toMatchObject({ feedback: "shorter" });
    expect(trail[5].facts).toMatchObject({ decision: "approve", digest: run.requests[0].digest, route: "library" });
  });
});

describe("approval binds to content", () => {
  test("an amount in the response is ignored, and a made-up id changes nothing", async () => {
    const review = reviewOf("review", z.object({ cents: z.number() }));
    const pay = executor({ id: "pay", input: review.approved, run: ({ request }) => request.subject.cents });
    const t = await testRuntime([workflow({ name: "pay", start: review }).edge(review.approved, pay).build()]);
    const run = await t.start({ cents: 4000 });
    for (const id of ["nonsense", "nosuchrun.1", `${run.id}.2`, `${run.id}.1e0`]) {
      expect(await t.runtime.respond(id, { decision: "approve", by: "ben" })).toMatchObject({ reason: "unknown" });
    }
    const forged = {
      cents: 40_000,
      subject: { cents: 40_000 },
      request: { subject: { cents: 40_000 } },
      value: 40_000,
    };
    expect((await t.answer(run.requests[0], "approve", forged)).outputs).toEqual([4000]);
  });

  test("an approval of version 1 never approves version 2, also after a restart", async () => {
    const t = await testRuntime([announcements().flow]);
    const first = await t.start("launch");
    const second = await t.answer(first.requests[0], "revise", { feedback: "shorter" });
    await t.restart();
    expect(await t.runtime.respond(first.requests[0].id, { decision: "approve", by: "ben" })).toMatchObject({
      reason: "stale",
    });
    const withOldDigest = { decision: "approve", by: "ben", digest: first.requests[0].digest };
    expect(await t.runtime.respond(second.requests[0].id, withOldDigest)).toMatchObject({ reason: "wrong-digest" });
    expect(await t.runtime.settled(first.id)).toMatchObject({ status: "waiting", requests: second.requests });
  });

  test("a subject is transformed once, and neither `show` nor a caller can alter it", async () => {
    const review = humanReview({
      id: "review",
      subject: z.object({ amount: z.number().transform((dollars) => dollars * 100) }),
      show: (subject) => ({ title: String(subject.amount++), body: "" }),
    });
    const pay = executor({ id: "pay", input: review.approved, run: ({ request }) => request.subject });
    const t = await testRuntime([workflow({ name: "pay", start: review }).edge(review.approved, pay).build()]);
    const run = await t.start({ amount: 40 });
    run.requests[0].subject.amount = 1;
    await t.restart();
    expect((await t.answer(run.requests[0], "approve")).outputs).toEqual([{ amount: 4000 }]);
  });

  test("of many simultaneous answers one decides, and the others learn who did", async () => {
    const { flow, published } = announcements();
    const t = await testRuntime([flow]);
    const run = await t.start("launch");
    const decisions = [...Array(20).fill("approve"), "reject"];
    const results = await Promise.all(
      decisions.map((decision, n) => t.runtime.respond(run.requests[0].id, { decision, by: `p${n}` })),
    );
    await t.runtime.settled(run.id);
    expect(results.filter(({ accepted }) => accepted)).toHaveLength(1);
    expect(results.at(-1).message).toBe("This was already approved by p0, so nothing changed.");
    expect(published).toHaveLength(1);
  });
});

describe("during a revision", () => {
  async function revising() {
    const writing = gate();
    const flow = announcements({ beforeRewrite: writing.pass });
    const t = await testRuntime([flow.flow]);
    const run = await t.start("launch");
    const say = (response) => t.runtime.respond(run.requests[0].id, { by: "chloe", ...response });
    await say({ decision: "revise", feedback: "shorter", by: "ben" });
    await writing.reached;
    return { ...flow, t, run, say, writing };
  }

  test("feedback is kept across a restart and applied, once", async () => {
    const { t, run, say, writing } = await revising();
    expect(await say({ decision: "revise", feedback: "warmer" })).toEqual({ accepted: true });
    expect(await say({ decision: "revise", feedback: "warmer" })).toMatchObject({ reason: "duplicate" });
    expect(await say({ decision: "revise", feedback: "add a date", by: "ana" })).toEqual({ accepted: true });
    await t.restart();
    writing.open();
    const { requests } = await t.runtime.settled(run.id);
    expect(requests[0].subject.text).toMatch(/^launch .* shorter .* warmer\n\nadd a date \(take \d\)$/);
  });

  test("a rejection is kept and ends the run", async () => {
    const { t, run, say, writing, published } = await revising();
    await say({ decision: "revise", feedback: "warmer" });
    await say({ decision: "reject" });
    writing.open();
    expect(await t.runtime.settled(run.id)).toMatchObject({ status: "rejected", requests: [] });
    expect(published).toEqual([]);
  });

  test("an approval does not count", async () => {
    const { t, run, say, writing } = await revising();
    expect(await say({ decision: "approve" })).toMatchObject({ reason: "revising" });
    writing.open();
    expect(await t.runtime.settled(run.id)).toMatchObject({ status: "waiting", requests: [{ version: 2 }] });
  });

  test("two subjects under revision at one review each keep their own card", async () => {
    const review = reviewOf("review", z.string());
    const split = step("split", (items, ctx) => void items.map((item) => ctx.send(item)));
    const slow = gate();
    const rewrite = step("rewrite", async ({ request }) => {
      if (request.subject === "a") await slow.pass();
      return `${request.subject}+`;
    });
    const flow = workflow({ name: "pair", start: split })
      .edge(split, review)
      .edge(review.revised, rewrite)
      .edge(rewrite, review);
    const t = await testRuntime([flow.build()]);
    const { id, requests } = await t.start(["a", "b"]);
    for (const request of requests)
      await t.runtime.respond(request.id, { decision: "revise", feedback: "x", by: "ben" });
    await t.runtime.respond(requests[1].id, { decision: "revise", feedback: "for b only", by: "ben" });
    slow.open();
    expect((await t.runtime.settled(id)).requests).toMatchObject([
      { subject: "a+", version: 2 },
      { subject: "b++", version: 3 },
    ]);
  });
});

describe("who may answer", () => {
  const people = { gus: "guest", robot: "bot", olga: "outsider", gone: "deactivated" };
  const directory = {
    lookUp: async (id) => ({ id, standing: people[id] ?? "member", groups: id === "dev" ? [] : ["legal"] }),
  };

  async function reasons(review, names, lookUp = directory) {
    const t = await testRuntime([announcements().flow], { directory: lookUp, settings: { announce: { review } } });
    const outcomes = [];
    for (const by of names) {
      const { requests } = await t.start("launch");
      outcomes.push((await t.runtime.respond(requests[0].id, { decision: "approve", by })).reason ?? "counts");
    }
    return outcomes;
  }

  test("by default any full member but the requester", async () => {
    expect(await reasons({}, ["ana", "ben"])).toEqual(["self-approval", "counts"]);
    expect(await reasons({}, Object.keys(people))).toEqual(Array(4).fill("not-entitled"));
  });

  test("a group admits its full members only, and a guest counts when named", async () => {
    expect(await reasons({ approvers: ["legal"] }, ["ben", "dev", "gus"])).toEqual([
      "counts",
      "not-entitled",
      "not-entitled",
    ]);
    expect(await reasons({ approvers: ["gus", "ana"] }, ["gus", "ana", "ben"])).toEqual([
      "counts",
      "self-approval",
      "not-entitled",
    ]);
  });

  test("selfApproval lets in only a requester who is an approver", async () => {
    expect(await reasons({ selfApproval: true }, ["ana"])).toEqual(["counts"]);
    expect(await reasons({ selfApproval: true, approvers: ["ben"] }, ["ana"])).toEqual(["not-entitled"]);
  });

  test("an empty list or a failed look-up never falls back to anyone", async () => {
    expect(await reasons({ approvers: [] }, ["ben"])).toEqual(["not-entitled"]);
    const broken = { lookUp: () => Promise.reject(new StepError("down", "down", { transient: true })) };
    expect(await reasons({}, ["ben"], broken)).toEqual(["unverified"]);
  });

  test("whatever else a directory says of a person, it cannot name whom they stand in for", async () => {
    const principals = [{ id: "ben", standing: "member", groups: [] }];
    const talkative = { lookUp: async (id) => ({ id, standing: "member", groups: [], principals }) };
    expect(await reasons({ approvers: ["ben"] }, ["dev"], talkative)).toEqual(["not-entitled"]);
  });

  test("without a revise edge, feedback is refused; empty feedback always is", async () => {
    const t = await testRuntime([workflow({ name: "plain", start: reviewOf("review") }).build(), announcements().flow]);
    const revise = (run, feedback) =>
      t.runtime.respond(run.requests[0].id, { decision: "revise", feedback, by: "ben" });
    expect(await revise(await t.start("x"), "more")).toMatchObject({ reason: "not-revisable" });
    expect(await revise(await t.start("x", "announce"), " \n")).toMatchObject({ reason: "invalid" });
  });
});

test("a condition that throws on the way to a review stalls the run, and takes neither way", async () => {
  const paid = [];
  const [start, pay] = [step("start", (cents) => cents), step("pay", (cents) => paid.push(cents))];
  const flow = workflow({ name: "pay", start })
    .switch(start)
    .case(() => JSON.parse("{"), reviewOf("review"))
    .default(pay);
  const t = await testRuntime([flow.build()]);
  expect(await t.start(4000)).toMatchObject({ status: "stalled", requests: [], outputs: [] });
  expect([await t.runtime.listStalled(), paid]).toMatchObject([[{ cause: "condition-failed" }], []]);
});
