import { statSync } from "node:fs";
import { groupChat, workflow } from "countersign";
import { expect, test } from "vitest";
import { testRuntime } from "../support/runtime.js";
import { askedOf, call, cast, crashing, member, order, read, refundTool, said, silence, tested } from "./support.js";

const chat = (options = {}) => groupChat({ name: "chat", participants: [member("a"), member("b")], ...options });
const manager = member("boss");
const pick = (next, message = "go") => ({ value: { next, message } });

test("participants take turns up to the bound, and each knows its own words from others'", async () => {
  const model = cast();
  const run = await chat({ maxTurns: 3 }).run("task", { model });
  expect(run.outputs).toMatchObject([{ text: "a 2", ended: "max-turns" }]);
  expect(read(model.requests[2])).toEqual(["user: task", "assistant: a 1", "user: [b] b 1"]);
});

test("until ends the chat, even on its last turn, but never on the prompt", async () => {
  const flow = chat({ maxTurns: 2, until: async (transcript) => transcript.at(-1).text.includes("AGREED") });
  const run = await flow.run("Say AGREED when done", { model: cast({ b: ["AGREED"] }) });
  expect(run.outputs).toMatchObject([{ text: "AGREED", ended: "until" }]);
});

test("select picks the speaker, and one who speaks twice is asked to go on", async () => {
  const model = cast();
  await chat({ maxTurns: 3, select: (transcript) => (transcript.length < 3 ? "b" : "a") }).run("task", { model });
  expect(order(model)).toEqual(["b", "b", "a"]);
  expect(read(model.requests[1])).toEqual(["user: task", "assistant: b 1", "user: Go on."]);
});

test.each(["nobody", "end", undefined])("select naming %s stalls the run and lets nobody speak", async (name) => {
  const model = cast();
  await expect(chat({ select: () => name }).run("task", { model })).rejects.toThrow(
    `"${name}" is not one of the participants`,
  );
  expect(model.requests).toEqual([]);
});

test("a manager directs the speakers and has the last word", async () => {
  const model = cast({ boss: [pick("b", "Check it."), pick(null, "All good.")] });
  const run = await chat({ manager, maxTurns: 1 }).run("task", { model });
  expect(run.outputs).toMatchObject([{ text: "All good.", ended: "done" }]);
  expect(read(askedOf(model, "b")[0])).toEqual(["user: task", "user: [boss] b: Check it."]);
});

test("a manager that never ends the chat is stopped at the bound", async () => {
  const run = await chat({ manager, maxTurns: 2 }).run("task", { model: cast({ boss: () => pick("a") }) });
  expect(run.outputs).toMatchObject([{ text: "a 2", ended: "max-turns" }]);
});

test("a manager that names an unknown speaker gets one repair, then the run stalls until a retry", async () => {
  const model = cast({ boss: [pick("ghost"), pick("ghost"), pick("ghost"), pick("b"), pick(null, "")] });
  const t = await tested(chat({ manager }), model);
  const { id, stall } = await t.start("task");
  expect(stall).toMatchObject({ cause: "bad-output", node: "next-speaker" });
  expect(order(model)).toEqual(["boss", "boss"]);
  await t.runtime.retry(id, { by: "admin" });
  expect((await t.runtime.settled(id)).outputs).toMatchObject([{ text: "b 1", ended: "done" }]);
});

test("a restart keeps the conversation, whose turn it is and the count of turns", async () => {
  const stop = silence();
  const model = cast({ a: (_, n) => (n === 2 ? stop.reply() : `a ${n}`) });
  const run = await crashing(chat({ maxTurns: 4 }), model, stop);
  expect(said(run)).toEqual(["user: task", "a: a 1", "b: b 1", "a: a 3", "b: b 2"]);
});

test("the same tool call in a later turn needs its own approval", async () => {
  const { refund, paid } = refundTool();
  const model = cast({ a: (_, n) => (n % 2 ? call("refund", { dollars: 5 }) : "ok") });
  let run = await chat({ participants: [member("a", { tools: [refund] })], maxTurns: 2 }).run("task", { model });
  run = await run.respond(run.requests[0].id, { decision: "approve" });
  run = await run.respond(run.requests[0].id, { decision: "reject" });
  expect(run.status).toBe("completed");
  expect(paid).toEqual([5]);
});

test("participants recall the prompt and the latest messages, while the result has all", async () => {
  const model = cast();
  const run = await chat({ maxTurns: 5, recall: 2 }).run("task", { model });
  expect(read(model.requests[4])).toEqual([
    "user: task",
    "user: (Earlier messages left out: 2.)",
    "assistant: a 2",
    "user: [b] b 2",
  ]);
  expect(said(run)).toHaveLength(6);
});

test("maxTurns may exceed the default limit on supersteps", async () => {
  const run = await chat({ maxTurns: 510, recall: 1 }).run("task", { model: cast() });
  expect(said(run)).toHaveLength(511);
});

test.each(["alone", "nested"])("what a chat stores grows in step with its turns (%s)", async (how) => {
  async function bytesFor(maxTurns) {
    const speak = (request, n) => `${request.agent} ${n} ${"word".repeat(250)}`;
    const inner = chat({ maxTurns });
    const flow = how === "nested" ? workflow({ name: "outer", start: inner }).build() : inner;
    const t = await testRuntime([flow], { model: cast({ a: speak, b: speak }) });
    expect(said(await t.start("task"))).toHaveLength(maxTurns + 1);
    await t.runtime.close({ grace: 0 });
    return statSync(t.database).size;
  }
  const [empty, short, long] = [await bytesFor(1), await bytesFor(50), await bytesFor(200)];
  expect((long - empty) / (short - empty)).toBeLessThan(6);
});
