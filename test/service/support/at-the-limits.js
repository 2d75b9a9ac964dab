import { z } from "zod";
import { agent, branches, executor, humanReview, openRuntime, workflow } from "../../../dist/src/index.js";
import { lex } from "../../../dist/src/markdown/index.js";
import { fakeClock } from "../../../dist/src/testing/index.js";

// Run by limits.test.ts under a memory cap. Prints how each case ended.

const step = (id, run, options) => executor({ id, input: z.any(), run, ...options });
const writer = agent({ name: "writer", instructions: "Write." });
const calls = { underWay: 0, most: 0, held: undefined };
const model = {
  async respond({ messages }) {
    calls.most = Math.max(calls.most, ++calls.underWay);
    await (calls.held ?? new Promise(setImmediate));
    calls.underWay--;
    const [, tokens = 20] = /^Spend (\d+)$/.exec(messages.at(-1).content) ?? [];
    const usage = { model: "test", inputTokens: Number(tokens), outputTokens: 0 };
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
const loop = step("loop", (left) => (left > 1 ? left - 1 : undefined));
const spend = step("spend", async (amounts, ctx) => {
  for (const tokens of amounts) await ctx.ask(writer, `Spend ${tokens}`);
});
const clock = fakeClock();
const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "Long", body }) });

const runtime = await openRuntime({
  database: "runs.db",
  model,
  clock,
  workflows: [
    workflow({ name: "branches", start: split }).fanOut(split, writers).fanIn(writers, count).build(),
    workflow({ name: "messages", start: scatter }).edge(scatter, sink).build(),
    workflow({ name: "value", start: sink }).build(),
    workflow({ name: "write", start: write("write") }).build(),
    workflow({ name: "review", start: review }).edge(review.revised, sink).build(),
    workflow({ name: "loop", start: loop }).edge(loop, loop).build(),
    workflow({ name: "spend", start: spend }).build(),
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

async function afterDayOf(tokens) {
  clock.advance("1d");
  await run("spend", [tokens]);
  return ending("spend", [1]);
}

function quoted(depth) {
  let [[token], quotes] = [lex(`${"> ".repeat(depth)}Text`).tokens, 0];
  for (; token.type === "blockquote"; quotes++) [token] = token.tokens;
  return `${quotes} quotes around: ${token.text.slice(0, 20)}`;
}

function listItem(lines) {
  const [list, ...rest] = lex(`- ${"line\n".repeat(lines)}`).tokens;
  const linesIn = (tokens) => tokens.flatMap(({ text = "" }) => text.match(/line/g) ?? []).length;
  return `${linesIn(list.items)} inside, ${linesIn(rest)} outside`;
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
  "100 supersteps": await ending("loop", 100),
  "1,000 supersteps": await ending("loop", 1000),
  "1,001 supersteps": await ending("loop", 1001),
  "a call after 200,000 tokens of a run": await ending("spend", [200_000, 1]),
  "a call after 1,999,999 tokens of a run": await ending("spend", [1_999_999, 1]),
  "a call after 2,000,000 tokens of a run": await ending("spend", [2_000_000, 1]),
  "a call after 5,000,000 tokens of the day": await afterDayOf(5_000_000),
  "a call after 49,999,999 tokens of the day": await afterDayOf(49_999_999),
  "a call after 50,000,000 tokens of the day": await afterDayOf(50_000_000),
  "Markdown 10 deep": quoted(10),
  "Markdown 15 deep": quoted(15),
  "Markdown 17 deep": quoted(17),
  "Markdown 100,000 deep": quoted(100_000),
  "a list item of 100 lines": listItem(100),
  "a list item of 2,000 lines": listItem(2000),
  "a list item of 2,001 lines": listItem(2001),
  "a list item of 100,000 lines": listItem(100_000),
};
await runtime.close();
console.log(JSON.stringify(endings));
