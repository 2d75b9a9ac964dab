import { agent, executor, question, StepError, tool, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { gate, testRuntime } from "../support/runtime.js";
import { call, calls, flowOf, helper, hosted, recording, stepFlow, toolMessages } from "./support.js";

const safe = (name, options) => recording(name, { needsApproval: false, ...options });

describe("a turn", () => {
  test("sends the instructions and the conversation, and counts tokens for the result and the run", async () => {
    const usage = { inputTokens: 10, outputTokens: 3 };
    const model = scriptedModel([
      { ...call("look", { amount: 1 }), usage },
      { text: "Seen.", usage },
    ]);
    const t = await testRuntime([stepFlow((prompt, ctx) => ctx.ask(helper({ tools: [safe("look")] }), prompt))], {
      model,
    });
    const run = await t.start([{ role: "assistant", content: "Hello" }, "Look"]);

    expect(model.requests[0].messages).toEqual([
      { role: "system", content: "Help." },
      { role: "assistant", content: "Hello" },
      { role: "user", content: "Look" },
    ]);
    expect(model.requests[0].tools).toMatchObject([{ name: "look", parameters: { required: ["amount"] } }]);
    expect(run.outputs[0]).toMatchObject({ text: "Seen.", usage: { inputTokens: 20, outputTokens: 6 } });
    expect(run.usage).toMatchObject({ inputTokens: 20, outputTokens: 6 });
  });

  test.each([
    ["", "model-empty"],
    [" \n\u200b\t", "model-empty"],
    [{ text: "Half a", finish: "cut-off" }, "model-cut-off"],
    [{ ...call("look", { amount: 1 }), finish: "cut-off" }, "model-cut-off"],
    [{ text: "Some", finish: "filtered" }, "model-filtered"],
    [{ text: "No", finish: "refused" }, "model-refused"],
  ])("stalls on %j, pays for it, and asks afresh on a retry", async (reply, cause) => {
    const look = safe("look");
    const t = await hosted({ tools: [look] }, [reply, "Whole."]);
    const run = await t.start("Go");
    expect([run.stall.cause, run.outputs, look.ran]).toEqual([cause, [], []]);
    expect(run.usage.inputTokens).toBeGreaterThan(0);
    expect((await t.retry(run.id)).outputs).toEqual(["Whole."]);
  });

  test("goes on from the failed call after a transient error", async () => {
    const look = safe("look");
    const busy = new StepError("busy", "Busy.", { transient: true });
    const t = await hosted({ tools: [look] }, [call("look", { amount: 1 }), busy, "Seen."]);
    expect((await t.start("Go")).outputs).toEqual(["Seen."]);
    expect([look.ran.length, t.model.requests.length]).toEqual([1, 3]);
  });

  test("stops at the run's token budget", async () => {
    const model = scriptedModel(() => ({
      ...call("look", { amount: 1 }),
      usage: { inputTokens: 60, outputTokens: 0 },
    }));
    const t = await testRuntime([flowOf(helper({ tools: [safe("look")] }), { limits: { tokens: 100 } })], { model });
    expect([(await t.start("Go")).stall.cause, model.requests.length]).toEqual(["limit", 2]);
  });

  test("has its model call aborted when the run is cancelled", async () => {
    const asked = gate();
    let signal: AbortSignal;
    const model = {
      respond(_, call) {
        signal = call.signal;
        return asked.pass();
      },
    };
    const t = await testRuntime([flowOf(helper())], { model });
    const { id } = await t.runtime.start("flow", "Go", { by: "ana" });
    await asked.reached;
    const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
    await t.runtime.cancel(id, { by: "ana" });
    await aborted;
    expect((await t.runtime.settled(id)).status).toBe("cancelled");
  });

  test("uses the agent's own model over the run's, unless that stands in for all", async () => {
    const plain = (text) => ({ respond: scriptedModel(() => text).respond });
    const flow = flowOf(helper({ model: plain("own") }));
    expect((await flow.run("Go", { model: plain("shared") })).outputs).toEqual(["own"]);
    expect((await flow.run("Go", { model: scriptedModel(["scripted"]) })).outputs).toEqual(["scripted"]);
  });

  test("keeps a session in the run's state across a restart", async () => {
    const model = scriptedModel([call("look", { amount: 1 }), "First.", "Second."]);
    const chat = helper({ tools: [safe("look")] });
    const next = question({ name: "next", answer: z.object({ text: z.string() }) });
    const first = executor({
      id: "first",
      input: z.string(),
      async run(text, ctx) {
        ctx.state.set("session", (await ctx.ask(chat, text)).session);
        return null;
      },
    });
    const second = executor({
      id: "second",
      input: z.null(),
      run: async (_, ctx) =>
        (await ctx.ask(chat, [...ctx.state.get("session"), (await ctx.ask(next, "Next?")).value.text])).text,
    });
    const t = await testRuntime([workflow({ name: "chat", start: first }).edge(first, second).build()], { model });
    const [request] = (await t.start("One")).requests;
    await t.restart();
    await t.answer(request, "answer", { value: { text: "Two" }, by: "ana" });

    const contents = model.requests[2].messages.map(({ content }) => content);
    expect(contents).toEqual(["Help.", "One", "", "look done", "First.", "Two"]);
  });
});

describe("tool calls", () => {
  test("that are unknown, invalid or failing go back to the model, and trouble no person", async () => {
    const broken = safe("broken", { run: () => Promise.reject(new Error("no such order")) });
    const t = await hosted({ tools: [recording("pay"), broken] }, [
      calls(["nope", {}], ["pay", "{not json"], ["pay", { amount: "9" }], ["broken", { amount: 1 }]),
      "Sorry.",
    ]);
    expect((await t.start("Go")).outputs).toEqual(["Sorry."]);
    expect(toolMessages(t.model)).toEqual([
      'There is no tool "nope". The tools are: pay, broken.',
      expect.stringContaining("not valid JSON"),
      expect.stringContaining("amount: Invalid input"),
      "The tool failed: no such order",
    ]);
  });

  test("are bounded in failures, counted only when they come in a row", async () => {
    const good = call("look", { amount: 1 });
    const t = await hosted({ tools: [safe("look")], maxToolErrors: 2 }, [call("x"), good, call("x"), call("x"), "Ok."]);
    const run = await t.start("Go");
    expect([run.stall.cause, t.model.requests.length]).toEqual(["tool-errors", 4]);
    expect((await t.retry(run.id)).outputs).toEqual(["Ok."]);
  });

  test("are bounded in rounds, and none runs whose result the model would never see", async () => {
    const look = safe("look");
    const t = await hosted({ tools: [look], maxRounds: 3 }, () => call("look", { amount: 1 }));
    expect((await t.start("Go")).stall.cause).toBe("too-many-rounds");
    expect([t.model.requests.length, look.ran.length]).toEqual([3, 2]);
  });

  test("run side by side and are answered in the order asked", async () => {
    const second = gate();
    const slow = safe("slow", { run: () => second.reached.then(() => "slow") });
    const fast = safe("fast", { run: () => second.pass() && { at: new Date(0) } });
    const t = await hosted({ tools: [slow, fast] }, [calls(["slow", { amount: 1 }], ["fast", { amount: 1 }]), "Ok."]);
    await t.start("Go");
    expect(toolMessages(t.model)).toEqual(["slow", '{"at":"1970-01-01T00:00:00.000Z"}']);
  });

  test("can have effects and ask people themselves", async () => {
    let booked = 0;
    const when = question({ name: "when", answer: z.object({ day: z.string() }) });
    const book = safe("book", {
      run: async (_, ctx) => [await ctx.once("hold", () => ++booked), (await ctx.ask(when, "When?")).value],
    });
    const t = await hosted({ tools: [book] }, [call("book", { amount: 1 }), "Booked."]);
    const [request] = (await t.start("Go")).requests;
    await t.restart();
    await t.answer(request, "answer", { value: { day: "Monday" }, by: "ana" });
    expect([booked, toolMessages(t.model)]).toEqual([1, ['[1,{"day":"Monday"}]']]);
  });

  test("never tell the model of an unknown outcome inside them", async () => {
    const pay = safe("pay", { run: (_, ctx) => ctx.once("charge", () => Promise.reject(new Error("timeout"))) });
    const t = await hosted({ tools: [pay] }, () => call("pay", { amount: 1 }));
    expect([(await t.start("Go")).stall.cause, t.model.requests.length]).toEqual(["effect-unknown", 1]);
  });

  test("can end the turn, but not when they fail", async () => {
    const handOff = safe("hand_off", { endsTurn: true, run: () => "Over to billing." });
    const model = scriptedModel([call("hand_off", {}), call("hand_off", { amount: 2 })]);
    expect(await helper({ tools: [handOff] }).run("Go", { model })).toMatchObject({
      text: "Over to billing.",
      endedBy: { tool: "hand_off", arguments: { amount: 2 } },
    });
  });
});

describe("structured output", () => {
  const output = z.object({ cents: z.number().transform((n) => n * 100) });

  test("is parsed once, also when the step runs again", async () => {
    const pause = question({ name: "go", answer: z.object({ ok: z.boolean() }) });
    const flow = stepFlow(async (text, ctx) => {
      const { value } = await ctx.ask(helper({ output }), text);
      await ctx.ask(pause, "Go?");
      return value;
    });
    const model = scriptedModel(['```json\n{"cents": 4}\n```']);
    const t = await testRuntime([flow], { model });
    const run = await t.answer((await t.start("Go")).requests[0], "answer", { value: { ok: true }, by: "ana" });
    expect(run.outputs).toEqual([{ cents: 400 }]);
    expect(model.requests[0].output).toMatchObject({ type: "object", required: ["cents"] });
  });

  test("gets one repair, which names the problem and stays out of the session", async () => {
    const model = scriptedModel([{ value: { cents: "4" } }, { value: { cents: 4 } }]);
    const result = await helper({ output, tools: [safe("look")] }).run("Go", { model });
    expect(result.value).toEqual({ cents: 400 });
    expect(model.requests[1].messages.at(-1).content).toContain("cents: Invalid input");
    expect(model.requests[1].tools).toEqual([]);
    expect(result.session.map(({ content }) => content)).toEqual(["Go", '{"cents":4}']);
  });

  test("stalls after a failed repair, without quoting the answer", async () => {
    const t = await hosted({ output: z.strictObject({}) }, () => ({ value: { secret: 1 } }));
    const { stall } = await t.start("Go");
    expect([stall.cause, t.model.requests.length]).toEqual(["bad-output", 2]);
    expect(stall.message).not.toContain("secret");
  });

  test("of a list is asked for inside an object", async () => {
    const model = scriptedModel([{ value: { value: ["a"] } }]);
    expect((await helper({ output: z.array(z.string()) }).run("Go", { model })).value).toEqual(["a"]);
    expect(model.requests[0].output).toMatchObject({ type: "object", properties: { value: { type: "array" } } });
  });
});

describe("mistakes are named when they are made", () => {
  const basics = { name: "t", description: "", input: z.object({}), needsApproval: false, run() {} };
  test.each([
    [() => tool({ ...basics, needsApproval: undefined }), /must set needsApproval/],
    [() => tool({ ...basics, name: "send mail" }), /"send mail" cannot name a tool/],
    [() => tool({ ...basics, input: z.object({ at: z.date() }) }), /input of the tool "t" cannot be described/],
    [() => helper({ tools: [tool(basics), tool(basics)] }), /two tools named "t"/],
    [() => helper({ maxRounds: 0 }), /maxRounds of "helper"/],
    [() => agent({ name: "a" }), /needs a name and instructions/],
    [() => helper().run({ text: "hi" }), /expected text or a list/],
  ])("%#", async (make, message) => {
    await expect(async () => make()).rejects.toThrow(message);
  });
});

test("a result lists the tool calls that ran, and not those that failed", async () => {
  const halve = tool({
    name: "halve",
    description: "Halves an even number.",
    input: z.object({ n: z.int() }),
    needsApproval: false,
    run: ({ n }) => (n % 2 === 0 ? n / 2 : Promise.reject(new Error("odd"))),
  });
  const model = scriptedModel([{ toolCalls: [8, 7, "x"].map((n) => ({ name: "halve", arguments: { n } })) }, "Done."]);
  const { calls } = await agent({ name: "a", instructions: "Halve.", tools: [halve] }).run("Go", { model });
  expect(calls).toEqual([{ tool: "halve", arguments: { n: 8 }, result: "4" }]);
});
