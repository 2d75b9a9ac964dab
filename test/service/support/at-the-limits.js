import { z } from "zod";
import { agent, branches, executor, humanReview, openRuntime, workflow } from "../../../dist/src/index.js";

// Run by limits.test.ts under a memory cap. Prints how each case ended.

const step = (id, run, options) => executor({ id, input: z.any(), run, ...options });
const writer = agent({ name: "writer", instructions: "Write." });
const calls = { underWay: 0, most: 0, held: undefined };
const model = {
  async respond() {
    calls.most = Math.max(calls.most, ++calls.underWay);
    await (calls.held ?? new Promise(setImmediate));
    calls.underWay--;
    const usage = { model: "test", inputTokens: 10, outputTokens: 10 };
    return { text: "Text", toolCalls: [], finish: "complete", usage };
  },
};

const write = (id) => step(id, async (topic, ctx) => (await ctx.ask(writer, topic)).text);
const split = step("split", (topic) => topic);
const writers = Array.from({ length: 1000 }, (_, n) => write(`write-${n}`));
const count = step("count", (answers) => answers.length, { input: branches(z.string()) });
const scatter = step(
  "scatter",
  (messages, ctx) => {
    for (let n = 0; n < messages; n++) ctx.send(n);
  },
  { sends: z.number() },
);
const sink = step("sink", () => {});
const descend = step("descend", async (left, ctx) => (left > 0 ? void (await ctx.ask(deep, left - 1)) : undefined));
const deep = workflow({ name: "deep", start: descend }).build();
const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "Long", body }) });

const runtime = await openRuntime({
  database: "runs.db",
  model,
  workflows: [
    workflow({ name: "branches", start: split }).fanOut(split, writers).fanIn(writers, count).build(),
    workflow({ name: "messages", start: scatter }).edge(scatter, sink).build(),
    workflow({ name: "value", start: sink }).build(),
    workflow({ name: "write", start: write("write") }).build(),
    workflow({ name: "review", start: review }).edge(review.revised, sink).build(),
    deep,
  ],
});

const start = async (name, input) => (await runtime.start(name, input, { by: "ana" })).id;
const run = async (name, input) => runtime.settled(await start(name, input));
const ending = (name, input) =>
  run(name, input).then(
    ({ status, stall }) => stall?.message ?? status,
    (error) => error.message,
  );
const levels = (depth) => JSON.parse(`${"[".repeat(depth)}0${"]".repeat(depth)}`);

async function fanOut() {
  const { status, outputs } = await run("branches", "Go");
  return `${status}: ${outputs[0]} answers, ${calls.most} at once`;
}

async function feedback(length) {
  const { requests } = await run("review", "Short");
  const result = await runtime.respond(requests[0].id, { decision: "revise", feedback: "a".repeat(length), by: "ben" });
  return result.message ?? "accepted";
}

async function backlog() {
  let release;
  calls.held = new Promise((resolve) => {
    release = resolve;
  });
  const ids = [];
  while (ids.length < 2000) {
    const topics = Array.from({ length: 100 }, (_, n) => `${ids.length + n} `.padEnd(20_000, "word "));
    ids.push(...(await Promise.all(topics.map((topic) => start("write", topic)))));
  }
  await run("value", "needs no model");
  release();
  let completed = 0;
  for (const id of ids) if ((await runtime.settled(id)).status === "completed") completed++;
  return `${completed} completed`;
}

const endings = {
  "1,000 branches that each ask a model": await fanOut(),
  "10,000 messages": await ending("messages", 10_000),
  "10,001 messages": await ending("messages", 10_001),
  "32 workflows deep": await ending("deep", 32),
  "33 workflows deep": await ending("deep", 33),
  "a value 100 levels deep": await ending("value", levels(100)),
  "a value 101 levels deep": await ending("value", levels(101)),
  "a card of 1,000,000": await ending("review", "a".repeat(1_000_000)),
  "a card of 1,000,001": await ending("review", "a".repeat(1_000_001)),
  "feedback of 100,000": await feedback(100_000),
  "feedback of 100,001": await feedback(100_001),
  "2,000 runs behind a held model": await backlog(),
};
await runtime.close();
console.log(JSON.stringify(endings));
