import { agentFrom, executor, humanReview, sequential, workflow } from "countersign";
import { fakeClock } from "countersign/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { askedOf, cast, crashing, member, order, read, said, silence, tested } from "./support.js";

const line = (...participants) => sequential({ name: "line", participants });
const flow = line(member("a"), member("b"), member("c"));

test("each participant reads the prompt and all who spoke before", async () => {
  const model = cast();
  const run = await flow.run("task", { model });
  expect(run.outputs).toMatchObject([{ text: "c 1", ended: "done" }]);
  expect(said(run)).toEqual(["user: task", "a: a 1", "b: b 1", "c: c 1"]);
  expect(read(model.requests[2])).toEqual(["user: task", "user: [a] a 1", "user: [b] b 1"]);
});

test("a conversation can be the prompt, without its tool calls", async () => {
  const toolCalls = [{ id: "1", name: "look", arguments: "{}" }];
  const prompt = [
    "hello",
    { role: "assistant", content: "", toolCalls },
    { role: "tool", callId: "1", content: "private" },
    { role: "assistant", content: "hi" },
    "task",
  ];
  const run = await line(member("a")).run(prompt, { model: cast() });
  expect(said(run)).toEqual(["user: hello", "assistant: hi", "user: task", "a: a 1"]);
});

test("a restart asks again only the participant who was interrupted", async () => {
  const stop = silence();
  const model = cast({ b: (_, call) => (call === 1 ? stop.reply() : "second try") });
  const run = await crashing(flow, model, stop);
  expect(order(model)).toEqual(["a", "b", "b", "c"]);
  expect(said(run)).toEqual(["user: task", "a: a 1", "b: second try", "c: c 1"]);
});

test("a participant keeps its own retries", async () => {
  const model = cast({ a: [new Error("down"), "up"] });
  const run = await line(member("a", { retry: { attempts: 2 } })).run("task", { model, clock: fakeClock() });
  expect(run.outputs[0].text).toBe("up");
});

test("a reviewed workflow can take part, and the next participant reads only what was approved", async () => {
  const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "Draft", body }) });
  const writer = member("writer");
  const notes = executor({ id: "notes", input: review.revised, run: ({ feedback }) => feedback });
  const take = executor({ id: "take", input: review.approved, run: ({ request }) => request.subject });
  const reviewed = workflow({ name: "reviewed", start: writer })
    .edge(writer, review)
    .chain(review.revised, notes, writer)
    .edge(review.approved, take)
    .build();
  const model = cast();
  const t = await tested(line(agentFrom(reviewed), member("b")), model);

  let run = await t.start("task");
  run = await t.respond(run.requests[0].id, { decision: "revise", feedback: "shorter" });
  await t.restart();
  expect(askedOf(model, "b")).toEqual([]);
  await t.respond(run.requests[0].id, { decision: "approve" });
  expect(read(askedOf(model, "b")[0])).toEqual(["user: task", "user: [reviewed] writer 2"]);
});
