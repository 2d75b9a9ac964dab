import { question, Rejection, StepError, workflow } from "countersign";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { gate, step, testRuntime } from "../support/runtime.js";

const single = (run, options) => workflow({ name: "pay", start: step("pay", run, options) }).build();

test("a step that fails after an effect does not repeat it on retry", async () => {
  const calls = [];
  const t = await testRuntime([
    single(async (_, ctx) => {
      const receipt = await ctx.once("charge", (key) => ({ number: calls.push(key) }));
      if (calls.push("after") === 2) throw new Error("boom");
      return receipt;
    }),
  ]);
  const run = await t.start(null);
  expect(run.stall).toEqual({ cause: "step-failed", message: '"pay" failed: boom', node: "pay" });
  await t.restart();
  expect((await t.retry(run.id)).outputs).toEqual([{ number: 1 }]);
  expect(calls).toEqual([`${run.id}/pay#1/charge`, "after", "after"]);
});

test("an effect inside a loop runs once per round, with a key for each", async () => {
  const keys = [];
  const failed = new Set();
  const round = step(
    "round",
    async (n, ctx) => {
      await ctx.once("send", (key) => keys.push(key));
      if (failed.size < failed.add(n).size) throw new Error("first try");
      return n + 1;
    },
    { retry: { attempts: 2 } },
  );
  const t = await testRuntime([
    workflow({ name: "loop", start: round })
      .edge(round, round, { when: (n) => n < 3 })
      .build(),
  ]);
  const { id, status } = await t.start(0);
  expect(status).toBe("completed");
  expect(keys).toEqual([1, 2, 3].map((visit) => `${id}/round#${visit}/send`));
});

test.each([true, false])("after a crash in mid-effect, the look-up decides (it had happened: %s)", async (happened) => {
  const crash = gate();
  const service = [];
  let crashed = false;
  const charge = (key) => {
    if (crashed || happened) service.push(key);
    return crashed ? "fresh" : crash.pass();
  };
  const t = await testRuntime([
    single((_, ctx) => ctx.once("charge", charge, { lookup: (key) => (service.includes(key) ? "found" : undefined) })),
  ]);
  const { id } = await t.runtime.start("pay", null, { by: "ana" });
  await crash.reached;
  crashed = true;
  await t.restart();
  expect((await t.runtime.settled(id)).outputs).toEqual([happened ? "found" : "fresh"]);
  expect(service).toEqual([`${id}/pay#1/charge`]);
});

test("a lost reply is looked up at once", async () => {
  const lost = () => Promise.reject(new Error("socket hang up"));
  const t = await testRuntime([single((_, ctx) => ctx.once("charge", lost, { lookup: () => "found" }))]);
  expect((await t.start(null)).outputs).toEqual(["found"]);
});

test("with no look-up an unknown outcome stalls, and only a person's confirmation issues a new key", async () => {
  const keys = [];
  const charge = (key) => {
    if (keys.push(key) === 1) throw new StepError("down", "HTTP 500", { transient: true });
  };
  const t = await testRuntime([single((_, ctx) => ctx.once("charge", charge), { retry: { attempts: 5 } })]);
  const run = await t.start(null);
  expect(run).toMatchObject({ status: "stalled", stall: { cause: "effect-unknown" } });
  expect(run.retryAt).toBeUndefined();
  expect((await t.retry(run.id)).stall.cause).toBe("effect-unknown");
  expect(keys).toHaveLength(1);

  expect((await t.retry(run.id, { repeatEffect: true })).status).toBe("completed");
  expect(keys).toEqual([`${run.id}/pay#1/charge`, `${run.id}/pay#1/charge~2`]);
});

test("an effect that certainly did nothing is tried again with the same key", async () => {
  const keys = [];
  const charge = (key) => {
    if (keys.push(key) === 1) throw new StepError("busy", "HTTP 429", { transient: true, untouched: true });
  };
  const t = await testRuntime([single((_, ctx) => ctx.once("charge", charge))]);
  expect((await t.start(null)).status).toBe("completed");
  expect(keys).toEqual([keys[0], keys[0]]);
});

test("an effect that outlasts its step's timeout is recorded, and the next attempt waits for it", async () => {
  const slow = gate();
  let calls = 0;
  const charge = () => ++calls && slow.pass();
  const t = await testRuntime([
    single((_, ctx) => ctx.once("charge", charge, { lookup: () => undefined }), {
      timeout: "5s",
      retry: { attempts: 2 },
    }),
  ]);
  const { id } = await t.runtime.start("pay", null, { by: "ana" });
  await slow.reached;
  const events = t.runtime.events(id);
  t.clock.advance(5000);
  for await (const { type } of events) if (type === "executor.started") break;
  slow.open("paid");
  expect((await t.runtime.settled(id)).outputs).toEqual(["paid"]);
  expect(calls).toBe(1);
});

test("a run cannot be cancelled in mid-effect, and begins none once cancelled", async () => {
  const [during, between] = [gate(), gate()];
  const after = gate();
  let second = false;
  const t = await testRuntime([
    single(async (_, ctx) => {
      await ctx.once("first", during.pass);
      await between.pass();
      await ctx.once("second", () => (second = true)).finally(after.pass);
    }),
  ]);
  const { id } = await t.runtime.start("pay", null, { by: "ana" });
  await during.reached;
  await expect(t.runtime.cancel(id, { by: "ana" })).rejects.toThrow("in the middle of an effect");
  during.open();
  await between.reached;
  await t.runtime.cancel(id, { by: "ana" });
  between.open();
  await after.reached;
  expect(second).toBe(false);
  expect((await t.runtime.getRun(id)).status).toBe("cancelled");
});

test("one name for two effects is an error, not a skipped effect", async () => {
  const t = await testRuntime([
    single(async (_, ctx) => {
      for (const n of [1, 2]) await ctx.once("mail", () => n);
    }),
  ]);
  expect((await t.start(null)).stall.message).toBe('pay#1 used the name "mail" for two effects. Each needs its own.');
});

test("confirming one unknown effect does not reissue another", async () => {
  const calls = [];
  const failing = (name) =>
    step(name, (_, ctx) => ctx.once("send", () => Promise.reject(new Error(`${calls.push(name)}`))));
  const start = step("start", () => 1);
  const t = await testRuntime([
    workflow({ name: "two", start })
      .fanOut(start, [failing("repay"), failing("pay")])
      .build(),
  ]);
  const run = await t.start(null);
  expect(run.stall.effect).toBe("repay#1/send");
  expect(calls.splice(0).sort()).toEqual(["pay", "repay"]);
  await t.retry(run.id, { repeatEffect: true });
  expect(calls).toEqual(["repay"]);
});

describe("a step that runs again on another path", () => {
  const goOn = question({ name: "go-on", answer: z.object({}) });
  const charging = (paid) =>
    workflow({ name: "charge", start: step("pay", (what, ctx) => ctx.once("pay", () => paid.push(what))) }).build();
  const proceed = (t, run) => t.answer(run.requests[0], "answer", { by: "ana", value: {} });

  test("reads the state that it read before, whatever a sibling has written since", async () => {
    const paid = [];
    const charge = charging(paid);
    const start = step("start", () => null);
    const main = step("main", async (_, ctx) => {
      await ctx.ask(charge, ctx.state.get("note") ?? "none");
      await ctx.ask(goOn, "Send the receipt?");
      return ctx.state.get("note");
    });
    const t = await testRuntime([
      workflow({ name: "flow", start })
        .fanOut(start, [main, step("side", (_, ctx) => ctx.state.set("note", "vip"))])
        .build(),
    ]);
    expect([(await proceed(t, await t.start(null))).outputs, paid]).toEqual([["vip"], ["none"]]);
  });

  test("stalls if a new prompt would repeat an effect, until the code is back or a person allows it", async () => {
    const paid = [];
    const charge = charging(paid);
    const worded = (prompt) =>
      single(async (_, ctx) => {
        await ctx.ask(charge, prompt);
        await ctx.ask(goOn, "Receipt?");
      });
    const t = await testRuntime([worded("Refund")]);
    const runs = [await t.start(null), await t.start(null)];
    await t.restart({ workflows: [worded("Please refund")] });
    for (const run of runs) expect((await proceed(t, run)).stall.cause).toBe("changed-code");
    expect((await t.retry(runs[0].id, { repeatEffect: true })).status).toBe("completed");
    await t.restart();
    expect([(await t.runtime.settled(runs[1].id)).status, paid]).toEqual([
      "completed",
      ["Refund", "Refund", "Please refund"],
    ]);
  });

  test("never publishes one text twice and another not at all", async () => {
    const posts = [];
    let attempts = 0;
    const flow = single(async (_, ctx) => {
      const bodies = ++attempts === 1 ? ["A"] : ["B", "A"];
      await Promise.all(bodies.map((body) => ctx.publish({ channel: "C", body })));
      if (attempts === 1) throw new Error("boom");
    });
    const t = await testRuntime([flow], {
      publisher: { publish: async (_run, _key, { channel, body }) => ({ channel, id: `${posts.push(body)}` }) },
    });
    await t.retry((await t.start(null)).id);
    expect(posts).toEqual(["A", "B"]);
  });
});

describe("an outcome that is not known is never passed over", () => {
  const failing = () => Promise.reject(new Error("HTTP 503"));

  test.each([
    ["a look-up that answers null", (ctx) => ctx.once("pay", failing, { lookup: () => null })],
    ["an effect that nobody awaits", (ctx) => void ctx.once("pay", failing)],
    ["an error that is caught", (ctx) => ctx.once("pay", failing).catch(() => "never mind")],
  ])("%s", async (_, work) => {
    expect((await (await testRuntime([single((_, ctx) => work(ctx))])).start(null)).stall.cause).toBe("effect-unknown");
  });

  test("a join that may go on without a branch that timed out", async () => {
    const [paying, start] = [gate(), step("start", () => null)];
    const branches = [step("pay", (_, ctx) => ctx.once("pay", paying.pass), { timeout: "5s" }), step("other", () => 1)];
    const t = await testRuntime([
      workflow({ name: "flow", start })
        .fanOut(start, branches)
        .fanIn(
          branches,
          step("merge", () => 1),
          { allow: ["timed-out"] },
        )
        .build(),
    ]);
    const { id } = await t.runtime.start("flow", null, { by: "ana" });
    await paying.reached;
    expect((await t.advance(id, 5000)).status).toBe("stalled");
  });
});

test("resuming one run twice does not repeat what the first resumed run did", async () => {
  let [paid, mended] = [0, false];
  const t = await testRuntime([single((_, ctx) => (mended ? ctx.once("pay", () => ++paid) : JSON.parse("{")))]);
  const { id } = await t.start(null);
  const child = await t.runtime.settled((await t.runtime.resume(id, { by: "admin", from: 0 })).id);
  await expect(t.runtime.resume(id, { by: "admin", from: 0 })).rejects.toThrow(`already goes on as ${child.id}`);
  mended = true;
  await t.retry(child.id);
  await expect(t.runtime.resume(id, { by: "admin", from: 0 })).rejects.toThrow("already began");
  expect(paid).toBe(1);
});

test("a key that the service keeps failing waits for a person, who alone issues another", async () => {
  const keys = [];
  const perform = (key) => {
    if (keys.push(key) && key === keys[0]) throw new StepError("replayed", "500", { transient: true, keySpent: true });
    return "paid";
  };
  const t = await testRuntime([single((_, ctx) => ctx.once("payment", perform, { lookup: () => undefined }))]);
  const { id, stall } = await t.start(null);
  expect([stall.cause, keys.length]).toEqual(["effect-unknown", 1]);
  expect((await t.retry(id)).status).toBe("stalled");
  expect((await t.retry(id, { repeatEffect: true })).outputs).toEqual(["paid"]);
  expect([keys.length, new Set(keys).size]).toEqual([3, 2]);
});

test("a step can tell a declined question from a pause", async () => {
  const sure = question({ name: "sure", answer: z.boolean() });
  const ask = (_, ctx) =>
    ctx.ask(sure, "Sure?").catch((error) => (error instanceof Rejection ? "declined" : Promise.reject(error)));
  const t = await testRuntime([single(ask)]);
  const { requests } = await t.start(null);
  expect((await t.answer(requests[0], "reject", { by: "ana" })).outputs).toEqual(["declined"]);
});
