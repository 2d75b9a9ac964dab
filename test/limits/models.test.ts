import { agent, toolFrom, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { describe, expect, test, vi } from "vitest";
import { ModelQueue, RUNS_IN_LINE } from "../../src/runtime/limits/model-queue.js";
import { notSqlite } from "../support/database.js";
import { gate, step, testRuntime } from "../support/runtime.js";

const writer = agent({ name: "writer", instructions: "Write." });
const write = (id = "write", options = {}) =>
  step(id, async (topic, ctx) => ctx.output((await ctx.ask(writer, `${id} ${topic}`)).text), options);
const writing = (options) => workflow({ name: "writing", start: write("write", options) }).build();
const plain = workflow({ name: "plain", start: step("echo", (input, ctx) => ctx.output(input)) }).build();
const until = (holds) => vi.waitUntil(holds, { interval: 2, timeout: 20_000 });
const begin = async (t, input, name = "writing") => (await t.runtime.start(name, input, { by: "ana" })).id;

/** A model whose every call is held until the test answers it. */
function heldModel() {
  const held = [];
  return Object.assign(
    scriptedModel(() => new Promise((answer) => held.push(answer))),
    { held },
  );
}

/** Returns the way to wait until so many calls, from now on, have taken their place in the line. */
function watchLine() {
  const { calls } = vi.spyOn(ModelQueue.prototype, "inTurn").mock;
  return (count) => until(() => calls.length >= count);
}

describe("calls at once", () => {
  // A replica sets no run aside: what is beyond its share stays in the queue, for the others.
  test.skipIf(notSqlite)(
    "more runs than the driver works on at once wait for the model, while one that needs none goes through",
    async () => {
      const open = gate();
      let [underWay, most, begun] = [0, 0, 0];
      const model = scriptedModel(async () => {
        most = Math.max(most, ++underWay);
        await open.pass();
        underWay--;
        return "Text";
      });
      const counted = step("write", async (topic, ctx) => {
        begun++;
        await ctx.ask(writer, topic);
      });
      const t = await testRuntime([workflow({ name: "writing", start: counted }).build(), plain], {
        model,
        limits: { modelCalls: 3 },
      });
      const ids = await Promise.all(Array.from({ length: RUNS_IN_LINE + 110 }, (_, n) => begin(t, `topic ${n}`)));
      expect((await t.start("through", "plain")).outputs).toEqual(["through"]);
      await until(() => begun === ids.length);
      expect(model.requests).toHaveLength(3);

      await t.runtime.cancel(ids[RUNS_IN_LINE], { by: "ana" });
      open.open();
      const ended = await Promise.all(ids.map((id) => t.runtime.settled(id)));
      expect(ended.filter(({ status }) => status === "completed")).toHaveLength(ids.length - 1);
      expect([model.requests.length, most]).toEqual([ids.length - 1, 3]);
    },
  );

  test("the wait counts against no timeout, of the step or of one around it, but the call does", async () => {
    const model = heldModel();
    const inner = workflow({ name: "inner", start: write("write", { timeout: "10s" }) }).build();
    const around = step("around", (topic, ctx) => ctx.ask(inner, topic), { timeout: "20s" });
    const outer = workflow({ name: "outer", start: around }).build();
    const t = await testRuntime([writing({ timeout: "1h" }), outer], { model, limits: { modelCalls: 1 } });
    await begin(t, "first");
    await until(() => model.held.length === 1);
    const inLine = watchLine();
    const second = await begin(t, "second", "outer");
    await inLine(1);

    t.clock.advance("5m");
    model.held[0]("Text");
    await until(() => model.held.length === 2);
    expect((await t.runtime.getRun(second)).status).toBe("running");
    expect((await t.advance(second, 10_000)).stall.message).toContain("timeout of 10 s");
  });

  test("a call that hangs times out, though another of its step waits behind it", async () => {
    const model = heldModel();
    const both = step("both", (_, ctx) => Promise.all(["a", "b"].map((each) => ctx.ask(writer, each))), {
      timeout: "10s",
    });
    const t = await testRuntime([workflow({ name: "writing", start: both }).build()], {
      model,
      limits: { modelCalls: 1 },
    });
    const id = await begin(t, "go");
    await until(() => model.held.length === 1);
    expect((await t.advance(id, 10_000)).stall.cause).toBe("timeout");
    expect(model.requests).toHaveLength(1);
  });

  test("one place is enough for an agent inside another's tool", async () => {
    const editor = agent({
      name: "editor",
      instructions: "Edit.",
      tools: [toolFrom(writer, { needsApproval: false })],
    });
    const model = scriptedModel([{ toolCalls: [{ name: "writer", arguments: { value: "Go" } }] }, "Inner", "Outer"]);
    const edit = step("edit", async (topic, ctx) => ctx.output((await ctx.ask(editor, topic)).text));
    const t = await testRuntime([workflow({ name: "editing", start: edit }).build()], {
      model,
      limits: { modelCalls: 1 },
    });
    expect((await t.start("Go")).outputs).toEqual(["Outer"]);
    expect(model.requests.map((request) => request.agent)).toEqual(["editor", "writer", "editor"]);
  });

  test("a run does not wait for all of another's fan-out", async () => {
    const model = heldModel();
    const many = step("many", (_, ctx) => Promise.all([..."abcdef"].map((each) => ctx.ask(writer, each))));
    const t = await testRuntime([writing(), workflow({ name: "wide", start: many }).build()], {
      model,
      limits: { modelCalls: 1 },
    });
    const inLine = watchLine();
    await begin(t, "go", "wide");
    await Promise.all([inLine(6), until(() => model.held.length === 1)]);
    await begin(t, "mine");
    await inLine(7);
    model.held[0]("Text");
    await until(() => model.held.length === 2);
    expect(model.requests[1].messages.at(-1).content).toBe("write mine");
  });
});

describe("tokens per day", () => {
  const spending = () => scriptedModel(() => ({ text: "Text", usage: { inputTokens: 40, outputTokens: 20 } }));
  const limits = { tokensPerDay: 100 };

  async function spent(flows = [], model = spending()) {
    const t = await testRuntime([writing({ retry: { attempts: 3 } }), plain, ...flows], { model, limits });
    for (const topic of ["one", "two"]) expect((await t.start(topic)).status).toBe("completed");
    return t;
  }

  test("a run stalls with the reason, also after a restart, and goes on by itself at midnight", async () => {
    const t = await spent();
    await t.restart();
    const run = await t.start("three");
    expect(run).toMatchObject({ stall: { cause: "daily-tokens" }, retryAt: "2030-01-08T00:00:00.000Z" });
    expect(run.stall.message).toContain("limits.tokensPerDay is 100");
    expect((await t.start("no model", "plain")).status).toBe("completed");
    expect((await t.advance(run.id, 15 * 60 * 60_000)).status).toBe("completed");
    expect(await t.sql("SELECT tokens FROM token_days ORDER BY day")).toEqual([{ tokens: 120 }, { tokens: 60 }]);
  });

  test("a raised limit lets it go on at once", async () => {
    const t = await spent();
    const { id } = await t.start("three");
    await t.restart({ limits: { tokensPerDay: 1000 } });
    expect((await t.runtime.settled(id)).status).toBe("completed");
  });

  test("a step cannot catch it and go on without its answer, also in a nested workflow", async () => {
    const lenient = step("lenient", (topic, ctx) => ctx.ask(writing(), topic).catch(() => ctx.output("gave up")));
    const t = await spent([workflow({ name: "lenient", start: lenient }).build()]);
    expect(await t.start("three", "lenient")).toMatchObject({
      stall: { cause: "daily-tokens" },
      retryAt: "2030-01-08T00:00:00.000Z",
    });
  });

  test("tokens count before their step commits, and when its run is cancelled", async () => {
    const paused = gate();
    const slow = step("slow", async (_, ctx) => {
      for (const each of ["a", "b"]) await ctx.ask(writer, each);
      await paused.pass();
    });
    const t = await testRuntime([writing(), workflow({ name: "slow", start: slow }).build()], {
      model: spending(),
      limits,
    });
    const id = await begin(t, "go", "slow");
    await paused.reached;
    expect((await t.start("next")).stall.cause).toBe("daily-tokens");
    await t.runtime.cancel(id, { by: "ana" });
    await expect.poll(() => t.sql("SELECT tokens FROM token_days"), { timeout: 20_000 }).toEqual([{ tokens: 120 }]);
  });

  test("an effect that began while a call of its step waited for its turn is not cut short", async () => {
    const [model, later, sending] = [heldModel(), gate(), gate()];
    const both = step("both", (topic, ctx) => {
      const send = () => sending.pass().then(() => ctx.signal.throwIfAborted());
      return Promise.all([ctx.ask(writer, topic), later.pass().then(() => ctx.once("send", send))]).then(() => {});
    });
    const t = await testRuntime([writing(), workflow({ name: "both", start: both }).build()], {
      model,
      limits: { ...limits, modelCalls: 1 },
    });
    const first = await begin(t, "first");
    await until(() => model.held.length === 1);
    const inLine = watchLine();
    const second = await begin(t, "second", "both");
    await Promise.all([later.reached, inLine(1)]);
    later.open();
    await sending.reached;
    model.held[0]({ text: "Text", usage: { inputTokens: 100, outputTokens: 0 } });
    await t.runtime.settled(first);
    await until(async () => model.held.length === 2 || (await t.runtime.getRun(second)).stall);
    sending.open();
    model.held[1]?.("Text");
    expect(await t.runtime.settled(second)).toMatchObject({ status: "completed" });
  });

  test("an effect that has begun may finish", async () => {
    const inEffect = step("effect", (topic, ctx) => ctx.once("send", async () => (await ctx.ask(writer, topic)).text));
    const t = await spent([workflow({ name: "effect", start: inEffect }).build()]);
    expect((await t.start("three", "effect")).status).toBe("completed");
  });
});

test("a workflow that asks itself without end stalls", async () => {
  const endless = workflow({ name: "endless", start: step("again", (n, ctx) => ctx.ask(endless, n + 1)) }).build();
  const t = await testRuntime([endless]);
  expect((await t.start(0)).stall).toMatchObject({ cause: "too-deep", message: expect.stringContaining("32 deep") });
});

test.each([{ modelCalls: 0 }, { tokensPerDay: 1.5 }, { starts: 5 }])("limits of %o are refused", async (limits) => {
  await expect(testRuntime([plain], { limits })).rejects.toThrow("limits");
});
