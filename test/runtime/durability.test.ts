import { setImmediate as nextTurn } from "node:timers/promises";
import { agent, branches, executor, humanReview, openRuntime, StepError, workflow } from "countersign";
import { fakeClock, scriptedModel } from "countersign/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { failWrites, notSqlite } from "../support/database.js";
import { announcements, gate, reviewOf, step, testRuntime } from "../support/runtime.js";

const start = step("start", (value) => value);
const merge = executor({
  id: "merge",
  input: branches(z.any()),
  run: (list) => list.map((branch) => branch.value ?? branch.status),
});
const single = (run, options, limits) => workflow({ name: "flow", start: step("work", run, options), limits }).build();

async function next(t, id, type) {
  for await (const event of t.runtime.events(id)) if (event.type === type) return event;
}

describe("failures", () => {
  test("a failed attempt leaves no state, message or output", async () => {
    let attempts = 0;
    const flaky = single(
      (_, ctx) => {
        ctx.state.set("count", (ctx.state.get("count") ?? 0) + 1);
        ctx.output(`attempt ${++attempts}`);
        ctx.send("sent");
        if (attempts < 3) throw new Error("not yet");
        return ctx.state.get("count");
      },
      { retry: { attempts: 3 } },
    );
    expect((await (await testRuntime([flaky])).start(null)).outputs).toEqual(["attempt 3", "sent", 1]);
  });

  test("backoff and the count of attempts survive a restart", async () => {
    const clock = fakeClock({ skipPauses: false });
    const times = [];
    const began = clock.now();
    const t = await testRuntime(
      [
        single(() => Promise.reject(new Error(`${times.push(clock.now() - began)}`)), {
          retry: { attempts: 2, backoff: "1m" },
        }),
      ],
      { clock },
    );
    const { id } = await t.runtime.start("flow", null, { by: "ana" });
    await next(t, id, "executor.failed");
    await t.runtime.close();
    clock.advance(20_000);
    await t.restart();
    await t.runtime.getRun(id);
    expect(await t.advance(id, 40_000)).toMatchObject({ status: "stalled" });
    expect(times).toEqual([0, 60_000]);
  });

  test("closing during a sub-workflow's backoff is no failure", async () => {
    const clock = fakeClock({ skipPauses: false });
    let attempts = 0;
    const inner = workflow({
      name: "inner",
      start: step("flaky", () => (++attempts > 1 ? "done" : JSON.parse("{")), { retry: { attempts: 2 } }),
    });
    const t = await testRuntime([workflow({ name: "flow", start: inner.build() }).build()], { clock });
    const { id } = await t.runtime.start("flow", null, { by: "ana" });
    await next(t, id, "executor.failed");
    await t.runtime.close();
    clock.advance(1000);
    await t.restart();
    expect((await t.runtime.settled(id)).outputs).toEqual(["done"]);
  });

  test("a review that cannot be shown has only its sender run again", async () => {
    let [runs, mended] = [0, false];
    const review = humanReview({
      id: "review",
      subject: z.any(),
      show: () => ({ title: mended ? "Fine" : JSON.parse("{"), body: "" }),
    });
    const sender = step("sender", () => 1);
    const t = await testRuntime([
      workflow({ name: "flow", start })
        .fanOut(start, [sender, step("other", () => ++runs)])
        .edge(sender, review)
        .build(),
    ]);
    const run = await t.start(null);
    mended = true;
    expect([(await t.retry(run.id)).status, runs]).toEqual(["waiting", 1]);
  });

  test("a branch that succeeded is not run again because its sibling failed or the process died", async () => {
    const runs = [];
    const crash = gate();
    const good = step("good", () => runs.push("good"));
    const bad = step("bad", () => {
      if (runs.push("bad") === 2) return crash.pass();
      if (runs.length === 3) throw new Error("down");
      return "mended";
    });
    const t = await testRuntime([
      workflow({ name: "flow", start }).fanOut(start, [good, bad]).fanIn([good, bad], merge).build(),
    ]);
    const { id } = await t.runtime.start("flow", null, { by: "ana" });
    await crash.reached;
    while ((await t.sql("SELECT 1 FROM notes")).length === 0) await nextTurn();
    await t.restart();
    expect((await t.runtime.settled(id)).status).toBe("stalled");
    await t.restart();
    expect((await t.retry(id)).outputs).toEqual([[1, "mended"]]);
    expect(runs).toEqual(["good", "bad", "bad", "bad"]);
  });

  test("a timeout aborts the step, and a join can go on without it", async () => {
    const hanging = gate();
    let signal: AbortSignal;
    const slow = step(
      "slow",
      (_, ctx) => {
        signal = ctx.signal;
        return hanging.pass();
      },
      { timeout: "30s" },
    );
    const quick = step("quick", () => "quick");
    const t = await testRuntime([
      workflow({ name: "flow", start })
        .fanOut(start, [slow, quick])
        .fanIn([slow, quick], merge, { allow: ["timed-out"] })
        .build(),
    ]);
    const { id } = await t.runtime.start("flow", null, { by: "ana" });
    await hanging.reached;
    expect((await t.advance(id, 30_000)).outputs).toEqual([["timed-out", "quick"]]);
    expect(signal.aborted).toBe(true);
  });

  test("cancelling reaches the model call and withdraws open requests", async () => {
    const asked = gate();
    let signal: AbortSignal;
    const model = {
      respond: (_, call) => {
        signal = call.signal;
        return asked.pass();
      },
    };
    const writer = agent({ name: "writer", instructions: "Write." });
    const t = await testRuntime(
      [
        workflow({ name: "flow", start })
          .fanOut(start, [writer, reviewOf("review")])
          .build(),
      ],
      { model },
    );
    const { id } = await t.runtime.start("flow", "topic", { by: "ana" });
    await asked.reached;
    await t.runtime.cancel(id, { by: "ana" });
    expect(signal.aborted).toBe(true);
    expect(await t.runtime.respond(`${id}.1`, { decision: "approve", by: "ben" })).toMatchObject({ reason: "closed" });
  });

  test("a transient failure stalls after three tries and mends itself; a retry after any other asks the model afresh", async () => {
    const down = new StepError("down", "The service is down.", { transient: true });
    const model = scriptedModel([down, down, down, "nonsense", "42"]);
    const solver = agent({ name: "solver", instructions: "Solve." });
    const t = await testRuntime([single(async (_, ctx) => JSON.parse((await ctx.ask(solver, "?")).text))], { model });
    const run = await t.start(null);
    expect([run.stall.message, model.requests.length]).toEqual(["The service is down.", 3]);
    expect(await t.advance(run.id, Date.parse(run.retryAt) - t.clock.now())).toMatchObject({
      stall: { cause: "step-failed" },
    });
    expect((await t.retry(run.id)).outputs).toEqual([42]);
  });

  test("tokens and cost are recorded, and capped per stretch", async () => {
    const model = scriptedModel(() => ({ text: "ok", usage: { inputTokens: 30, outputTokens: 10 } }));
    const talker = agent({ name: "talker", instructions: "Talk." });
    const chatter = async (_, ctx) => {
      for (let n = 0; n < 5; n++) await ctx.ask(talker, `turn ${n}`);
    };
    const prices = { scripted: { input: 1000, output: 2000 } };
    for (const limits of [{ tokens: 100 }, { cost: 0.12 }]) {
      const t = await testRuntime([single(chatter, {}, limits)], { model, prices });
      const run = await t.start(null);
      expect(run).toMatchObject({ stall: { cause: "limit" }, usage: { inputTokens: 90, outputTokens: 30 } });
      expect(await t.retry(run.id)).toMatchObject({
        status: "completed",
        usage: { inputTokens: 150, cost: expect.closeTo(0.25) },
      });
    }
  });

  test("closing lets a running step finish, and the next open goes on from there", async () => {
    const working = gate();
    let calls = 0;
    const slow = step("slow", () => ++calls && working.pass());
    const t = await testRuntime([workflow({ name: "flow", start: slow }).edge(slow, start).build()]);
    const { id } = await t.runtime.start("flow", null, { by: "ana" });
    await working.reached;
    const closed = t.runtime.close();
    working.open("finished");
    await closed;
    await t.restart();
    expect([(await t.runtime.settled(id)).outputs, calls]).toEqual([["finished"], 1]);
  });
});

describe("checkpoints", () => {
  test.each([
    [
      "its text",
      "UPDATE checkpoints SET data = replace(data, 'take 3', 'take 9') WHERE step = (SELECT max(step) FROM checkpoints)",
    ],
    ["a missing row", "DELETE FROM checkpoints WHERE step = (SELECT max(step) FROM checkpoints)"],
    ["the subject", "UPDATE requests SET content = replace(content, 'take 3', 'take 9')"],
  ])("damage to the newest (%s) is reported, never rewound or approved", async (_, damage) => {
    const { flow, published } = announcements();
    const t = await testRuntime([flow]);
    let run = await t.start("launch");
    for (const feedback of ["a", "b"]) run = await t.answer(run.requests[0], "revise", { feedback });
    await t.sql(damage);
    await t.restart();
    expect(await t.runtime.respond(run.requests[0].id, { decision: "approve", by: "ben" })).toMatchObject({
      reason: "damaged",
    });
    expect(await t.runtime.listStalled()).toMatchObject([{ cause: "damaged", run: { id: run.id } }]);
    expect(published).toEqual([]);
  });

  test("a failed save stalls the run, which goes on once saving works", async () => {
    const t = await testRuntime([announcements().flow]);
    const mend = await failWrites(t.database, "INSERT", "checkpoints", "NEW.step > 0");
    const run = await t.start("launch");
    expect(run).toMatchObject({
      status: "stalled",
      requests: [],
      stall: { cause: "storage", message: expect.stringContaining("disk full") },
    });
    await mend();
    expect(await t.advance(run.id, 5000)).toMatchObject({ status: "waiting" });
  });

  test("even if the stall cannot be saved either", async () => {
    const { flow, written } = announcements();
    const t = await testRuntime([flow]);
    const mend = await failWrites(t.database, "UPDATE", "runs", "NEW.step > 0 OR NEW.status <> 'running'");
    const run = await t.start("launch");
    expect(run.stall.cause).toBe("storage");
    await t.advance(run.id, 1000);
    expect(written).toHaveLength(1);
    await mend();
    await t.advance(run.id, 1000);
    expect(await t.advance(run.id, 5000)).toMatchObject({ status: "waiting" });
  });

  test("a subject is stored once", async () => {
    const text = "All work and no play. ".repeat(500);
    const review = reviewOf("review");
    const keep = step("keep", ({ request }, ctx) => ctx.state.set("kept", request.subject) ?? request.subject);
    const t = await testRuntime([
      workflow({ name: "flow", start }).edge(start, review).edge(review.approved, keep).build(),
    ]);
    expect((await t.answer((await t.start({ text })).requests[0], "approve")).outputs).toEqual([{ text }]);
    // Once as the subject, and once inside the JSON that this review shows.
    expect(await t.sql("SELECT count(*) AS n FROM parts WHERE text LIKE '%All work%'")).toEqual([{ n: 2 }]);
    expect((await t.sql("SELECT max(length(data)) AS longest FROM checkpoints"))[0].longest).toBeLessThan(500);
  });

  test("resuming makes a new run that names its parent, keeps its requester and cancels it", async () => {
    const { flow, written } = announcements();
    const t = await testRuntime([flow]);
    const parent = await t.answer((await t.start("launch")).requests[0], "revise", { feedback: "shorter" });
    expect((await t.runtime.checkpoints(parent.id)).map(({ ready, waiting }) => `${ready}|${waiting}`)).toEqual([
      "write#1|",
      "|review#1",
      "rewrite#1|",
      "|review#2",
    ]);
    await expect(t.runtime.resume(parent.id, { from: 4, by: "ben" })).rejects.toThrow("checkpoints 0 to 3");

    const { id } = await t.runtime.resume(parent.id, { from: 1, by: "ben" });
    expect(await t.runtime.settled(id)).toMatchObject({
      parent: parent.id,
      requester: "ana",
      requests: [{ subject: { text: written[0] } }],
    });
    expect([(await t.runtime.getRun(parent.id)).status, written.length]).toEqual(["cancelled", 2]);
  });

  test("resuming after an approval repeats no effect unasked", async () => {
    const { flow, published } = announcements();
    const t = await testRuntime([flow]);
    const parent = await t.answer((await t.start("launch")).requests[0], "approve");
    await expect(t.runtime.resume(parent.id, { from: 2, by: "ben" })).rejects.toThrow("already began publish#1/post");

    const { id } = await t.runtime.resume(parent.id, { from: 2, by: "ben", repeatEffects: true });
    const child = await t.runtime.settled(id);
    expect([child.status, published.length]).toEqual(["waiting", 1]);
    await t.answer(child.requests[0], "approve");
    expect(published).toEqual([published[0], published[0]]);
  });
});

describe("changed code", () => {
  const build = ({ subject = z.object({ cents: z.number() }), reviewId = "review", extra = false } = {}) => {
    const review = reviewOf(reviewId, subject);
    const pay = step("pay", ({ request }) => request.subject.cents);
    const builder = workflow({ name: "pay", start }).edge(start, review).edge(review.approved, pay);
    return (
      extra
        ? builder.edge(
            pay,
            step("receipt", (cents) => `paid ${cents}`),
          )
        : builder
    ).build();
  };

  test("a run goes on in a new build of the same graph", async () => {
    const t = await testRuntime([build()]);
    const run = await t.start({ cents: 40 });
    await t.restart({ workflows: [build()] });
    expect(await t.answer(run.requests[0], "approve")).toMatchObject({ status: "completed", outputs: [40] });
  });

  test("a run goes on with new nodes", async () => {
    const t = await testRuntime([build()]);
    const run = await t.start({ cents: 40 });
    await t.restart({ workflows: [build({ extra: true })] });
    expect((await t.answer(run.requests[0], "approve")).outputs).toEqual(["paid 40"]);
  });

  test.each([
    ["the workflow is gone", [], "not installed"],
    ["the node is gone", [build({ reviewId: "check" })], 'no longer has the node "review"'],
    ["its schema refuses the value", [build({ subject: z.object({ cents: z.string() }) })], "refuses or alters"],
    [
      "its schema would alter the value",
      [build({ subject: z.object({ cents: z.number().transform((n) => n * 100) }) })],
      "refuses or alters",
    ],
  ])("if %s, the answer is kept and the run goes on once the code is back", async (_, workflows, reason) => {
    const t = await testRuntime([build()]);
    const run = await t.start({ cents: 40 });
    await t.restart({ workflows });
    expect((await t.answer(run.requests[0], "approve")).stall).toMatchObject({
      cause: "changed-code",
      message: expect.stringContaining(reason),
    });
    await t.restart();
    expect((await t.runtime.settled(run.id)).outputs).toEqual([40]);
  });
});

test("events tell a run's story in order", async () => {
  const writer = agent({ name: "writer", instructions: "Write." });
  const review = reviewOf("review");
  const t = await testRuntime([workflow({ name: "flow", start: writer }).edge(writer, review).build()], {
    model: scriptedModel(["Two words"]),
  });
  const events = t.runtime.events();
  const run = await t.answer((await t.start("topic")).requests[0], "approve");
  expect(await t.runtime.events(run.id).toArray()).toEqual([]);
  await t.runtime.close();
  const seen = await events.toArray();
  expect(seen.map(({ type, text }) => text ?? type)).toEqual([
    ...["run.started", "superstep.started", "executor.started", "Two ", "words", "executor.ended", "superstep.ended"],
    ...["request", "run.waiting", "response", "output", "run.ended"],
  ]);
  expect(new Set(seen.map((event) => event.run))).toEqual(new Set([run.id]));
});

test("runs are listed oldest first", async () => {
  const t = await testRuntime([announcements().flow]);
  const runs = [await t.start("a"), await t.start("b"), await t.start("c")];
  await t.answer(runs[1].requests[0], "approve");
  const titles = async (filter) => (await t.runtime.listRuns(filter)).map(({ title }) => title).join("");
  expect([await titles(), await titles({ status: "waiting" }), await titles({ limit: 1, newestFirst: true })]).toEqual([
    "abc",
    "ac",
    "c",
  ]);
});

test.skipIf(notSqlite)("a second runtime on one database is refused, and the first is unharmed", async () => {
  const t = await testRuntime([announcements().flow]);
  await expect(openRuntime({ database: t.database, workflows: [] })).rejects.toThrow("already running on");
  expect((await t.start("launch")).status).toBe("waiting");
});
