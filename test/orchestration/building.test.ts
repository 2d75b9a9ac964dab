import {
  agentFrom,
  concurrent,
  executor,
  groupChat,
  handoff,
  humanReview,
  magentic,
  OrchestrationResult,
  sequential,
  workflow,
} from "countersign";
import { expect, test } from "vitest";
import { z } from "zod";
import { askedOf, call, cast, member, refundTool, tested } from "./support.js";

const [a, b, manager] = [member("a"), member("b"), member("boss")];
const ledger = (done) => ({ assessment: "", done, progressing: true, looping: false, next: "a", instruction: "go" });
const kinds = {
  sequential,
  concurrent,
  handoff: (options) => handoff({ askUser: false, ...options }),
  groupChat: (options) => groupChat({ maxTurns: 2, ...options }),
  magentic: (options) => magentic({ manager, ...options }),
};
const each = test.each(Object.entries(kinds));

each("%s has a node for each participant", (_, make) => {
  expect(make({ name: "team", participants: [a, b] }).toMermaid()).toMatch(/\["a"\].*\["b"\]/s);
});

each("%s nests before a review, with a tool approval inside and restarts between", async (_, make) => {
  const { refund, paid } = refundTool();
  const team = make({ name: "team", participants: [member("a", { tools: [refund] }), b] });
  const review = humanReview({
    id: "review",
    subject: OrchestrationResult,
    show: ({ text, ended }) => ({ title: ended, body: text }),
  });
  const take = executor({ id: "take", input: review.approved, run: ({ request }) => request.subject.text });
  const model = cast({
    a: [call("refund", { dollars: 3 }), "Paid."],
    boss: [{ value: { facts: [], steps: ["pay"] } }, { value: ledger(false) }, { value: ledger(true) }, "final"],
  });
  const flow = workflow({ name: "outer", start: team }).edge(team, review).edge(review.approved, take).build();
  const t = await tested(flow, model);

  let run = await t.start("task");
  await t.restart();
  run = await t.respond(run.requests[0].id, { decision: "approve" });
  const [{ id, view, subject }] = run.requests;
  expect(subject.transcript).toContainEqual({ speaker: "a", text: "Paid." });
  await t.restart();
  expect((await t.respond(id, { decision: "approve" })).outputs).toEqual([view.body]);
  expect([paid, askedOf(model, "a").length]).toEqual([[3], 2]);
});

each("%s refuses a team that cannot work", (_, make) => {
  const build = (participants) => () => make({ name: "team", participants });
  expect(build([])).toThrow('"team" cannot be built: it needs at least one participant');
  expect(build([a, member("a")])).toThrow('two agents are named "a"');
  expect(build([member("user")])).toThrow('cannot be named "user"');
  expect(build([executor({ id: "x", input: z.string(), run: String })])).toThrow("must be an agent");
});

test.each([
  [groupChat, { maxTurns: 0 }, "maxTurns must be a whole number, 1 or more"],
  [groupChat, { recall: 1.5 }, "recall must be a whole number"],
  [groupChat, { manager, select: () => "a" }, "not both"],
  [groupChat, { manager: a }, 'two agents are named "a"'],
  [handoff, { maxTurns: Number.POSITIVE_INFINITY }, "maxTurns must be a whole number"],
  [handoff, { routes: { a: ["c"] } }, `the route's "c" is no participant`],
  [handoff, { routes: { b: ["a"] } }, 'no route leads to "b"'],
  [handoff, { participants: [agentFrom(workflow({ name: "w", start: a }).build())] }, "cannot hand over"],
  [magentic, {}, "it needs a manager"],
  [magentic, { manager, maxStalls: -1 }, "maxStalls must be a whole number, 0 or more"],
])("bad options are named when the graph is built (%#)", (make, options, message) => {
  expect(() => make({ name: "team", participants: [a, b], ...options })).toThrow(message);
});

test("two runs, and two orchestrations in one run, share no conversation", async () => {
  const [first, second] = [a, b].map((one) => sequential({ name: `only-${one.name}`, participants: [one] }));
  const split = executor({ id: "split", input: z.string(), run: (text) => text });
  const flow = workflow({ name: "both", start: split }).fanOut(split, [first, second]).build();
  const t = await tested(flow, cast({ a: ({ messages }) => `a on ${messages[1].content}`, b: () => "b" }));
  const runs = await Promise.all([t.start("one"), t.start("two")]);
  expect(runs.map(({ outputs }) => outputs.map(({ transcript }) => transcript.map(({ text }) => text).join()))).toEqual(
    [
      ["one,a on one", "one,b"],
      ["two,a on two", "two,b"],
    ],
  );
});

test("the token limit stops a chat", async () => {
  const flow = groupChat({ name: "team", participants: [a, b], limits: { tokens: 10 } });
  await expect(flow.run("task", { model: cast() })).rejects.toThrow("limits.tokens");
});
