import { StepError, workflow } from "countersign";
import { expect, test } from "vitest";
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
  expect((await t.start(null)).stall.message).toBe('"pay" used the name "mail" for two effects. Each needs its own.');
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
  await t.retry(run.id, { repeatEffect: true });
  expect(calls).toEqual(["repay", "pay", "repay"]);
});
