import { agent, Rejection, StepError, tool, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { storedIn } from "../support/database.js";
import { announcements, gate, reviewOf, step, testRuntime } from "../support/runtime.js";

const writer = agent({ name: "writer", instructions: "Write." });
const asking = (id, askable = writer) => step(id, async (input, ctx) => (await ctx.ask(askable, input)).text);
const outline = (steps) =>
  steps.map(({ task, status, port, to }) => [task, status, port, ...to].filter(Boolean).join(" "));

test("a finished run's steps have their inputs, results and edges, also after a restart", async () => {
  const t = await testRuntime([announcements().flow]);
  let run = await t.start("launch");
  expect(outline(await t.runtime.steps(run.id))).toEqual(["write#1 done review", "review#1 waiting"]);
  t.clock.advance(5000);
  run = await t.answer(run.requests[0], "revise", { feedback: "shorter" });
  await t.answer(run.requests[0], "approve");
  await t.restart();

  const steps = await t.runtime.steps(run.id);
  expect(outline(steps)).toEqual([
    "write#1 done review",
    "review#1 done revised rewrite",
    "rewrite#1 done review",
    "review#2 done approved publish",
    "publish#1 done",
  ]);
  expect(steps[0]).toMatchObject({ input: "launch", sent: [{ text: "launch (take 1)" }], checkpoint: 0 });
  expect(steps[1]).toMatchObject({ sent: [{ decision: "revise", feedback: "shorter", by: "ben" }], ms: 5000 });
  expect(steps[4].outputs).toEqual([steps[3].input]);
});

test("only the edges that a message took are named", async () => {
  const [sort, small, large] = [step("sort", (n) => n), step("small", () => {}), step("large", () => {})];
  const flow = workflow({ name: "sorting", start: sort })
    .switch(sort)
    .case((n) => n < 10, small)
    .default(large)
    .build();
  const t = await testRuntime([flow]);
  expect(outline(await t.runtime.steps((await t.start(3)).id))).toEqual(["sort#1 done small", "small#1 done"]);
  expect(outline(await t.runtime.steps((await t.start(30)).id))).toEqual(["sort#1 done large", "large#1 done"]);
});

test("model calls, tokens and attempts are kept over a failure, a stall, a pause and restarts", async () => {
  const send = tool({
    name: "send",
    description: "Sends",
    input: z.object({ to: z.string() }),
    needsApproval: true,
    run: () => "sent",
  });
  const model = scriptedModel(({ messages }) => {
    t.clock.advance(200);
    if (model.requests.length === 1) return new StepError("model-down", "The model is down.");
    return messages.at(-1).role === "tool"
      ? "It is sent."
      : { toolCalls: [{ name: "send", arguments: { to: "all" } }] };
  });
  const flow = workflow({ name: "mail", start: asking("mail", writer.with({ tools: [send] })) }).build();
  const t = await testRuntime([flow], { model });
  const { id } = await t.start("Send it");
  await t.restart();
  expect(await t.runtime.steps(id)).toMatchObject([{ status: "stalled", calls: [{ error: "The model is down." }] }]);
  const { requests } = await t.retry(id);
  await t.restart();
  const { usage } = await t.answer(requests[0], "approve");
  await t.restart();

  const [mail] = await t.runtime.steps(id);
  expect(mail.attempts).toMatchObject([{ error: "The model is down." }, { paused: true }, { ms: 200 }]);
  expect(mail.calls.slice(1)).toMatchObject([
    { agent: "writer", tools: ["send"], answer: { toolCalls: [{ name: "send", arguments: '{"to":"all"}' }] }, ms: 200 },
    { usage: { model: "scripted" }, answer: { content: "It is sent." } },
  ]);
  expect(mail.calls[2].messages.map(({ content }) => content)).toEqual(
    model.requests[2].messages.map(({ content }) => content),
  );
  expect(mail).toMatchObject({ ms: 600, usage: { inputTokens: usage.inputTokens, outputTokens: usage.outputTokens } });
  expect(await t.sql("SELECT * FROM notes")).toEqual([]);
});

test("the model calls of a nested workflow belong to the step that runs it", async () => {
  const [first, second] = [asking("first"), asking("second")];
  const inner = workflow({ name: "inner", start: first }).edge(first, second).build();
  const t = await testRuntime([workflow({ name: "outer", start: inner }).build()], {
    model: scriptedModel(["one", "two"]),
  });
  const steps = await t.runtime.steps((await t.start("go")).id);
  expect(steps).toMatchObject([
    { task: "inner#1", attempts: [{}], calls: [{ answer: { content: "one" } }, { answer: { content: "two" } }] },
  ]);
});

test("steps under way, and those that a rejection left behind, say so", async () => {
  const held = gate();
  const [split, review] = [step("split", (input) => input), reviewOf("review")];
  const refuse = step("refuse", async () => {
    await held.pass();
    throw new Rejection("No.");
  });
  const t = await testRuntime([workflow({ name: "both", start: split }).fanOut(split, [review, refuse]).build()]);
  const { id } = await t.runtime.start("both", "x", { by: "ana" });
  await held.reached;
  expect(
    outline(await t.runtime.steps(id))
      .slice(1)
      .sort(),
  ).toEqual(["refuse#1 running", "review#1 waiting"]);
  held.open();
  await t.runtime.settled(id);
  expect(
    outline(await t.runtime.steps(id))
      .slice(1)
      .sort(),
  ).toEqual(["refuse#1 rejected", "review#1 abandoned"]);
});

test("a long text is stored once, however many steps and prompts hold it, and is forgotten with its run", async () => {
  const draft = "A long and telling draft. ".repeat(100);
  const [write, check] = [asking("write"), asking("check")];
  const flow = workflow({ name: "twice", start: write }).edge(write, check).build();
  const t = await testRuntime([flow], { model: scriptedModel([draft, "A telling verdict"]) });
  const { id } = await t.start("go");
  expect((await t.runtime.steps(id))[1].calls[0].messages[1].content).toBe(draft);
  expect(await t.sql("SELECT digest FROM parts WHERE text LIKE '%telling draft%'")).toHaveLength(1);

  await t.runtime.forget([id], { by: "admin" });
  expect(await t.runtime.steps(id)).toEqual([]);
  expect(await storedIn(t.database)).not.toContain("telling");
});

test("what only the history would hold is cleaned first", async () => {
  const look = step("look", async (_, ctx) => {
    await ctx.ask(writer, "The customer is ana@example.com");
    return { order: 7, email: "ana@example.com" };
  });
  const use = step("use", () => {}, { input: z.object({ order: z.number() }) });
  const clean = (text) => text.replaceAll("ana@example.com", "[email]");
  const flow = workflow({ name: "private", start: look, clean }).edge(look, use).build();
  const t = await testRuntime([flow], { model: scriptedModel(["Noted"]) });
  const [first] = await t.runtime.steps((await t.start("go")).id);
  expect(first.sent).toEqual([{ order: 7, email: "[email]" }]);
  expect(first.calls[0].messages[1].content).toBe("The customer is [email]");
  await t.runtime.close();
  expect(await storedIn(t.database)).not.toContain("ana@example.com");
});
