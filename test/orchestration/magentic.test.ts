import { magentic } from "countersign";
import { expect, test } from "vitest";
import { askedOf, call, cast, crashing, member, order, read, refundTool, said, silence, tested } from "./support.js";

const team = (options = {}) =>
  magentic({ name: "team", manager: member("boss"), participants: [member("a"), member("b")], ...options });

const go = (next, changes = {}) => ({
  value: { assessment: "fine", done: false, progressing: true, looping: false, next, instruction: "work", ...changes },
});
const done = go(null, { done: true });
const stuck = go("a", { progressing: false, assessment: "The archive is closed." });

/** Numbers its plans, gives these ledgers and then the last again, and concludes with "final". */
function managing(ledgers, others = {}) {
  const count = { plans: 0, ledgers: 0 };
  const boss = ({ output }) => {
    if (!output) return "final";
    if (output.properties.steps) return { value: { facts: ["a fact"], steps: [`step of plan ${++count.plans}`] } };
    return ledgers[count.ledgers++] ?? ledgers.at(-1);
  };
  return Object.assign(cast({ boss, ...others }), { count });
}
const workers = (model) => order(model).filter((name) => name !== "boss");
const planRequests = (model) =>
  model.requests.filter(({ output }) => output?.properties.steps).map((r) => read(r).at(-1));

test("the manager plans, directs each turn and writes the answer", async () => {
  const model = managing([go("b"), go("a"), done]);
  const run = await team({ maxTurns: 2 }).run("task", { model });
  expect(run.outputs).toMatchObject([{ text: "final", ended: "done" }]);
  expect(said(run).slice(2)).toEqual(["boss: b: work", "b: b 1", "boss: a: work", "a: a 1", "boss: final"]);
  expect(read(askedOf(model, "b")[0])[1]).toContain("1. step of plan 1");
});

test.each([
  ["no progress", stuck],
  ["a loop", go("a", { looping: true, assessment: "The archive is closed." })],
])("%s beyond maxStalls leads to a new plan that knows why", async (_, bad) => {
  const model = managing([go("a"), bad, bad, go("b"), done]);
  const run = await team({ maxStalls: 1 }).run("task", { model });
  expect(run.outputs[0].ended).toBe("done");
  expect(workers(model)).toEqual(["a", "a", "b"]);
  expect(planRequests(model)[1]).toMatch(/step of plan 1.*The archive is closed/s);
  expect(read(model.requests.at(-2)).at(-1)).toContain("step of plan 2");
});

test("progress takes a stall back", async () => {
  const model = managing([go("a"), stuck, go("a"), stuck, done]);
  await team({ maxStalls: 1 }).run("task", { model });
  expect(model.count.plans).toBe(1);
});

test("when new plans do not help, each gets a turn and the result says so", async () => {
  const model = managing([stuck]);
  const run = await team({ maxStalls: 0, maxReplans: 2 }).run("task", { model });
  expect(run.outputs[0].ended).toBe("no-progress");
  expect([model.count.plans, workers(model).length]).toEqual([3, 3]);
  expect(read(model.requests.at(-1)).at(-1)).toContain("before the task was done");
});

test("maxTurns counts over all plans", async () => {
  const model = managing([stuck]);
  const run = await team({ maxTurns: 5, maxStalls: 1, maxReplans: 100 }).run("task", { model });
  expect(run.outputs[0].ended).toBe("max-turns");
  expect(workers(model)).toHaveLength(5);
});

test.each(["ghost", "replan", null])("a ledger that names %s stalls the run, and nobody works", async (name) => {
  const model = managing([go(name)]);
  const { stall } = await (await tested(team(), model)).start("task");
  expect(stall).toMatchObject({ cause: "bad-output", node: "assess" });
  expect(workers(model)).toEqual([]);
});

test("a rejected plan runs nothing", async () => {
  const model = managing([go("a")]);
  const waiting = await team({ reviewPlan: true }).run("task", { model });
  const run = await waiting.respond(waiting.requests[0].id, { decision: "reject" });
  expect(run).toMatchObject({ status: "rejected", outputs: [] });
  expect(order(model)).toEqual(["boss"]);
});

test("a plan is revised on one card, and the approved version is the one followed", async () => {
  const model = managing([go("a"), done]);
  const t = await tested(team({ reviewPlan: true }), model);
  let run = await t.start("task");
  for (const feedback of ["cheaper", "faster"]) {
    run = await t.respond(run.requests[0].id, { decision: "revise", feedback });
    await t.restart();
  }
  expect(planRequests(model)[2]).toContain("- cheaper\n- faster");
  expect(run.requests).toMatchObject([{ version: 3, view: { body: expect.stringContaining("step of plan 3") } }]);
  expect(workers(model)).toEqual([]);

  await t.respond(run.requests[0].id, { decision: "approve" });
  expect(
    read(askedOf(model, "a")[0])
      .join()
      .match(/step of plan \d/g),
  ).toEqual(["step of plan 3"]);
});

test("a new plan needs its own approval, and its card says why there is one", async () => {
  const model = managing([go("a"), stuck]);
  let run = await team({ reviewPlan: true, maxStalls: 0 }).run("task", { model });
  run = await run.respond(run.requests[0].id, { decision: "approve" });
  expect(run.requests).toMatchObject([{ version: 1, view: { body: expect.stringContaining("archive is closed") } }]);
  run = await run.respond(run.requests[0].id, { decision: "reject" });
  expect([run.status, workers(model)]).toEqual(["rejected", ["a"]]);
});

test("an approved plan does not approve a tool call", async () => {
  const { refund, paid } = refundTool();
  const model = managing([go("a"), done], { a: [call("refund", { dollars: 9 }), "Paid."] });
  let run = await team({ reviewPlan: true, participants: [member("a", { tools: [refund] })] }).run("task", { model });
  run = await run.respond(run.requests[0].id, { decision: "approve" });
  expect(paid).toEqual([]);
  await run.respond(run.requests[0].id, { decision: "approve" });
  expect(paid).toEqual([9]);
});

test("a restart keeps the plan and the count of stalls", async () => {
  const stop = silence();
  const model = managing([stuck], { a: (_, n) => (n === 2 ? stop.reply() : "nothing") });
  const run = await crashing(team({ maxStalls: 1, maxReplans: 0 }), model, stop);
  expect(run.outputs[0].ended).toBe("no-progress");
  expect(model.count).toEqual({ plans: 1, ledgers: 3 });
});
