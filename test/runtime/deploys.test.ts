import { agent, question, tool, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { reviewOf, step, testRuntime } from "../support/runtime.js";

const flowOf = (start) => workflow({ name: "flow", start });
const check = reviewOf("check");
const checking = workflow({ name: "checking", start: check }).build();

/** Rejects a request of the old code under the new one, and then puts the old code back. */
async function rejectAfterDeploy(old, deployed) {
  const t = await testRuntime([old.build()]);
  const { id, requests } = await t.start(100);
  await t.restart({ workflows: [deployed.build()] });
  const { stall } = await t.answer(requests[0], "reject");
  await t.restart();
  return [stall?.cause, (await t.runtime.settled(id)).status];
}

test("a rejection is not lost when its review has become a step", async () => {
  const paid = [];
  const pay = step("pay", (amount) => paid.push(amount));
  const passing = step("check", (amount) => amount);
  const outcome = await rejectAfterDeploy(flowOf(check).edge(check.approved, pay), flowOf(passing).edge(passing, pay));
  expect([outcome, paid]).toEqual([["changed-code", "rejected"], []]);
});

test.each(["in the same step", "in the next"])("nor when new code no longer asks, and pays %s", async (where) => {
  const paid = [];
  const pay = (_, ctx) => ctx.once("pay", () => paid.push(1));
  const above = (threshold) => {
    const first = step("first", async (amount, ctx) => {
      if (amount > threshold) await ctx.ask(checking, amount);
      return where === "in the next" ? amount : pay(amount, ctx);
    });
    return flowOf(first).edge(first, step("next", pay));
  };
  expect([await rejectAfterDeploy(above(20), above(500)), paid]).toEqual([["changed-code", "rejected"], []]);
});

test("a step that has heard a rejection may go on, with effects before and after it", async () => {
  const done = [];
  const sure = question({ name: "sure", answer: z.object({}), askOf: "reviewers" });
  const start = step("careful", async (amount, ctx) => {
    await ctx.once("before", () => done.push("before"));
    await ctx.remember("checked", () =>
      ctx.ask(checking, amount).catch((error) => (error.name === "Rejection" ? null : Promise.reject(error))),
    );
    await ctx.ask(sure, "Go on all the same?");
    await ctx.once("after", () => done.push("after"));
  });
  const t = await testRuntime([flowOf(start).build()]);
  const { requests } = await t.answer((await t.start(100)).requests[0], "reject");
  await t.restart();
  const { status } = await t.answer(requests[0], "answer", { value: {} });
  expect([status, done]).toEqual(["completed", ["before", "after"]]);
});

test("an approved tool call is not repeated when new code calls the tool harmless", async () => {
  let calls = 0;
  const paying = (needsApproval) => {
    const pay = tool({ name: "pay", description: "Pays.", input: z.object({}), needsApproval, run: () => ++calls });
    return flowOf(agent({ name: "clerk", instructions: "Pay.", tools: [pay] })).build();
  };
  const model = scriptedModel([{ toolCalls: [{ name: "pay" }] }, "", "Paid."]);
  const t = await testRuntime([paying(true)], { model });
  const { id, status } = await t.answer((await t.start("Go")).requests[0], "approve");
  expect([status, calls]).toEqual(["stalled", 1]);
  await t.restart({ workflows: [paying(false)] });
  expect([(await t.retry(id)).outputs, calls]).toEqual([["Paid."], 1]);
});
