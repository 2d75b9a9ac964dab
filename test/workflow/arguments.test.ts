import {
  agent,
  executor,
  humanReview,
  magentic,
  mcpTools,
  openAI,
  openRuntime,
  question,
  revisionPrompt,
  tool,
  webSearch,
  workflow,
} from "countersign";
import { scriptedModel, testWorkflow } from "countersign/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { announcements, step, testRuntime } from "../support/runtime.js";

const run = () => "done";
const [first, second] = [step("first", run), step("second", run)];
const from = (start, options) => workflow({ name: "flow", start, ...options });
const writer = agent({ name: "writer", instructions: "Write." });
const review = { id: "review", subject: z.any(), show: () => ({ title: "", body: "" }) };

test.each([
  ['humanReview() has no option "ammount". Did you mean "amount"?', () => humanReview({ ...review, ammount: run })],
  ['openAI() has no option "baseURL". Did you mean "baseUrl"?', () => openAI({ baseURL: "http://localhost" })],
  ['workflow() has no option "redact". Choose from: name,', () => from(first, { redact: run })],
  ['Unrecognized key: "token"', () => from(first, { limits: { token: 5 } })],
  ['edge() has no option "condition"', () => from(first).edge(first, second, { condition: run })],
  ["edge() takes an object of options: when, label.", () => from(first).edge(first, second, run)],
  ['Did you mean "select"?', () => from(first).fanOut(first, [second], { selects: run })],
  ['Did you mean "reviewPlan"?', () => magentic({ name: "m", participants: [], manager: writer, reviewPlans: true })],
  ['Did you mean "domains"?', () => webSearch({ domain: ["example.com"] })],
  ["mcpTools() cannot take this `safe`", () => mcpTools({ name: "files", command: "serve", safe: "read_file" })],
  ["question() cannot take this `askOf`", () => question({ name: "which", answer: z.string(), askOf: "reviewer" })],
  ["`input`: expected a zod schema", () => executor({ id: "step", input: { topic: z.string() }, run })],
  ["`run`: expected a function", () => tool({ name: "pay", description: "", input: z.object(), needsApproval: true })],
  ["`model`: expected a model", () => agent({ name: "writer", instructions: "", model: "gpt-5" })],
  ["with `run`, `model` or `tool`", () => writer.with({ middleware: [(_, next) => next()] })],
  ["with() cannot take this `instructions`", () => writer.with({ instructions: () => "Be brief." })],
  ["revisionPrompt() cannot take this `feedback`", () => revisionPrompt("A draft.", "Shorter")],
  ["expected a list or a function", () => scriptedModel("Hello")],
])("a slip in a definition is refused: %s", (message, define) => {
  expect(define).toThrow(message);
});

test("an option that is undefined counts as left out", () => {
  expect(humanReview({ ...review, amount: undefined, other: undefined }).id).toBe("review");
});

test("a limit that is undefined keeps its default", () => {
  expect(from(first, { limits: { tokens: undefined } }).build().graph.limits).toEqual(from(first).build().graph.limits);
});

test.each([
  ["ctx.once() cannot take this `name`", (ctx) => ctx.once(run)],
  ["ctx.once() cannot take this `effect`", (ctx) => ctx.once("pay", Promise.resolve())],
  ['Did you mean "lookup"?', (ctx) => ctx.once("pay", run, { lookUp: run })],
  ["expected an agent, a built workflow or a question", (ctx) => ctx.ask("Hello")],
  ['ctx.send() has no option "target"', (ctx) => ctx.send(1, { target: "second" })],
  ["ctx.publish() cannot take this `body`", (ctx) => ctx.publish({ channel: "C0NEWS", text: "Hello" })],
  ["ctx.tell() cannot take this `to`", (ctx) => ctx.tell("For you alone", { to: "requestor" })],
])("a slip in a step stalls the run before anything is begun: %s", async (message, slip) => {
  const t = await testRuntime([from(step("slip", (_, ctx) => slip(ctx))).build()]);
  const { id, stall } = await t.start("go");
  expect(stall).toMatchObject({ cause: "bad-argument", message: expect.stringContaining(message) });
  expect((await t.runtime.audit(id)).map(({ kind }) => kind)).toEqual(["run.started", "run.stalled"]);
});

describe("settings that would leave a workflow open to any approver", () => {
  const { flow } = announcements();
  const policy = { review: { approvers: ["ben"] } };
  const ways = {
    openRuntime: (options) => openRuntime({ database: ":memory:", workflows: [flow], ...options }),
    testWorkflow: (options) => testWorkflow(flow, options),
    run: (options) => flow.run("launch", options),
  };

  test.each(Object.keys(ways))("are refused by %s", async (way) => {
    const open = ways[way];
    await expect(open({ settings: { anounce: policy } })).rejects.toThrow(
      'settings.anounce is not a workflow here. Did you mean "announce"?',
    );
    await expect(open({ settings: { workflows: { announce: policy } } })).rejects.toThrow("settings.workflows is not");
    await expect(open({ settings: policy })).rejects.toThrow("settings.review is not");
    await expect(open({ setings: { announce: policy } })).rejects.toThrow('Did you mean "settings"?');
  });

  test("those of a workflow that is gone do no harm beside the right ones", async () => {
    const { requests } = await ways.run({ settings: { announce: policy, gone: policy } });
    expect(requests).toMatchObject([{ approvers: ["ben"] }]);
  });
});

test("the runtime names a wrong argument, and changes nothing", async () => {
  const { flow } = announcements();
  const t = await testRuntime([flow]);
  const waiting = await t.start("launch");
  const { runtime } = t;
  const [request] = waiting.requests;
  const by = "admin";
  const slips = {
    "takes an object of options": () => openRuntime(),
    "with .build() called": () => openRuntime({ database: ":memory:", workflows: [from(first)] }),
    "`database`": () => openRuntime({ database: "sqlite://runs.db", workflows: [] }),
    "may mean months": () => openRuntime({ database: ":memory:", workflows: [], retainFor: "6m" }),
    "`workflow`": () => runtime.start(flow, "launch", { by }),
    "`id`": () => runtime.settled({ id: waiting.id }),
    "`requestId`": () => runtime.respond(request, { decision: "approve", by }),
    "`status`": () => runtime.listRuns({ status: "pending" }),
    "options: by.": () => runtime.cancel(waiting.id),
    'no option "dryRun"': () => runtime.forget([waiting.id], { by, dryRun: true }),
    "`to`": () => runtime.reassign(request.id, { by, to: "ben" }),
    "`until`": () => runtime.setStandIn("ben", { standIn: "chloe", until: "2030-01-01" }),
    "`ids`": () => runtime.forget(waiting.id, { by }),
    'Did you mean "seal"?': () => runtime.verifyAudit({ seals: "kept elsewhere" }),
  };
  for (const [message, slip] of Object.entries(slips))
    await expect(slip()).rejects.toMatchObject({ code: "bad-argument", message: expect.stringContaining(message) });
  expect(await runtime.getRun(waiting.id)).toEqual(waiting);
});
