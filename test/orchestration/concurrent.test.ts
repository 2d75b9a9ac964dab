import { concurrent } from "countersign";
import { fakeClock } from "countersign/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { askedOf, call, cast, member, order, read, refundTool, said, silence, tested } from "./support.js";

const panel = (options = {}) => concurrent({ name: "panel", participants: [member("a"), member("b")], ...options });

test("all are asked at once and listed in their declared order", async () => {
  let release: (text: string) => void;
  const model = cast({
    a: () => new Promise((resolve) => (release = resolve)),
    b: () => {
      setImmediate(() => release("slow"));
      return "quick";
    },
  });
  const run = await panel().run("task", { model });
  expect(run.outputs).toMatchObject([{ text: "## a\n\nslow\n\n## b\n\nquick", ended: "done" }]);
  expect(model.requests.map(read)).toEqual([["user: task"], ["user: task"]]);
});

test("a function aggregates structured answers", async () => {
  const output = z.object({ score: z.number() });
  const flow = panel({
    participants: [member("a", { output }), member("b", { output })],
    aggregate: (answers) => `total ${answers.reduce((sum, { value }) => sum + value.score, 0)}`,
  });
  const run = await flow.run("task", { model: cast({ a: [{ value: { score: 2 } }], b: [{ value: { score: 5 } }] }) });
  expect(run.outputs[0].text).toBe("total 7");
  expect(said(run)).toEqual(["user: task", 'a: {"score":2}', 'b: {"score":5}']);
});

test("an aggregating agent reads the prompt, the answers and what is missing", async () => {
  const model = cast({ b: [new Error("down")] });
  const run = await panel({ aggregate: member("editor"), allow: ["failed"] }).run("task", { model });
  expect(run.outputs).toMatchObject([
    { text: "editor 1", ended: "partial", missing: [{ speaker: "b", error: "down" }] },
  ]);
  const [prompt, answers] = read(askedOf(model, "editor")[0]);
  expect(prompt).toBe("user: task");
  expect(answers).toContain("## a\n\na 1\n\n## b\n\n(No answer: failed.)");
});

test("by default a failure stalls the run, and a retry asks only the one who failed", async () => {
  const model = cast({ b: [new Error("down"), "back"] });
  const t = await tested(panel(), model);
  const { id, stall } = await t.start("task");
  expect(stall.node).toBe("b");
  await t.restart();
  await t.runtime.retry(id, { by: "admin" });
  expect((await t.runtime.settled(id)).outputs[0].ended).toBe("done");
  expect(order(model)).toEqual(["a", "b", "b"]);
});

test("a participant that outlasts its timeout can be left out", async () => {
  const [stop, clock] = [silence(), fakeClock()];
  const flow = panel({ participants: [member("a"), member("b", { timeout: "30s" })], allow: ["timed-out"] });
  const running = flow.run("task", { model: cast({ b: stop.reply }), clock });
  await stop.reached;
  clock.advance(30_000);
  const [result] = (await running).outputs;
  expect(result.ended).toBe("partial");
  expect(result.text).toBe("## a\n\na 1\n\n## b\n\n(No answer: timed-out.)");
});

test("with no answer at all, nothing is aggregated", async () => {
  const model = cast({ a: [new Error("down")], b: [new Error("down")] });
  const run = await panel({ aggregate: member("editor"), allow: ["failed"] }).run("task", { model });
  expect(run.outputs[0].ended).toBe("failed");
  expect(order(model)).toEqual(["a", "b"]);
});

test("two participants wait for approval together, and are answered in any order across restarts", async () => {
  const { refund, paid } = refundTool();
  const model = cast({ a: [call("refund", { dollars: 1 }), "no"], b: [call("refund", { dollars: 2 }), "paid"] });
  const t = await tested(panel({ participants: ["a", "b"].map((name) => member(name, { tools: [refund] })) }), model);
  const { requests } = await t.start("task");
  await t.restart();
  expect((await t.respond(requests[1].id, { decision: "approve" })).status).toBe("waiting");
  await t.restart();
  const run = await t.respond(requests[0].id, { decision: "reject" });
  expect(paid).toEqual([2]);
  expect(said(run)).toEqual(["user: task", "a: no", "b: paid"]);
});
