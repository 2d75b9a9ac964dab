import { agentFrom, executor, toolFrom, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { announcements, testRuntime } from "../support/runtime.js";
import { call, flowOf, helper, hosted, recording, toolMessages } from "./support.js";

test("agents in a graph pass on their text or their structured value, and stream as events", async () => {
  const [writer, judge] = [
    helper({ name: "writer" }),
    helper({ name: "judge", output: z.object({ score: z.number() }) }),
  ];
  const flow = workflow({ name: "flow", start: writer }).edge(writer, judge).build();
  const model = scriptedModel(["A poem", { value: { score: 7 } }]);
  const texts = [];
  const run = await flow.run("Go", { model, onEvent: (event) => event.node === "writer" && texts.push(event.text) });
  expect([run.outputs, model.requests[1].messages[1].content]).toEqual([[{ score: 7 }], "A poem"]);
  expect(texts.filter(Boolean)).toEqual(["A ", "poem"]);
});

test("`with` adds to an agent and leaves the original as it was", async () => {
  const base = helper({ tools: [recording("a")], temperature: 0 });
  const model = scriptedModel([{ value: { n: 1 } }, "Text."]);
  const more = base.with({
    name: "more",
    instructions: "Count.",
    tools: [recording("b")],
    output: z.object({ n: z.int() }),
  });
  expect([(await more.run("Go", { model })).value, (await base.run("Go", { model })).value]).toEqual([
    { n: 1 },
    "Text.",
  ]);
  expect(
    model.requests.map(({ agent, messages, tools, temperature }) => [
      agent,
      messages[0].content,
      tools.length,
      temperature,
    ]),
  ).toEqual([
    ["more", "Help.\n\nCount.", 2, 0],
    ["helper", "Help.", 1, 0],
  ]);
});

describe("toolFrom", () => {
  test("an agent: its own tool approval pauses the run, after that of the call itself", async () => {
    const refund = recording("refund");
    const clerk = toolFrom(helper({ name: "the clerk", tools: [refund] }), { needsApproval: true });
    const t = await hosted({ tools: [clerk] }, [
      call("the_clerk", { value: "Refund 4" }),
      call("refund", { amount: 4 }),
      "Refunded.",
      "All done.",
    ]);
    const inner = await t.answer((await t.start("Go")).requests[0], "approve");
    await t.restart();
    const run = await t.answer(inner.requests[0], "approve");
    expect([run.outputs, refund.ran, toolMessages(t.model)]).toEqual([["All done."], [{ amount: 4 }], ["Refunded."]]);
  });

  test.each([
    ["approve", '{"text":"launch (take 1)"}', 1],
    ["reject", "A person rejected this call. Their reason: Not now", 0],
  ])("a workflow: the model learns that its review ended with %s", async (decision, told, count) => {
    const { flow, published } = announcements();
    const t = await hosted({ tools: [toolFrom(flow, { needsApproval: false })] }, [
      call("announce", { value: "launch" }),
      "Ok.",
    ]);
    const [request] = (await t.start("Go")).requests;
    await t.restart();
    const run = await t.answer(request, decision, decision === "reject" ? { feedback: "Not now" } : {});
    expect([run.status, toolMessages(t.model), published.length]).toEqual(["completed", [told], count]);
  });

  test("a workflow: its input is transformed once", async () => {
    const input = z.object({ amount: z.number().transform((n) => n * 100) });
    const pay = toolFrom(flowOf(executor({ id: "pay", input, run: ({ amount }) => amount })), { needsApproval: false });
    const model = scriptedModel([call("flow", { amount: 4 }), "Ok."]);
    await helper({ tools: [pay] }).run("Go", { model });
    expect(toolMessages(model)).toEqual(["400"]);
  });
});

describe("agentFrom", () => {
  test("answers with the workflow's outputs once its review is approved", async () => {
    const t = await testRuntime([flowOf(agentFrom(announcements().flow))]);
    const run = await t.answer((await t.start(["earlier", "launch"])).requests[0], "approve");
    expect(run.outputs).toEqual(['{"text":"launch (take 1)"}']);
  });

  test("alone, puts the workflow's reviews to the caller", async () => {
    const { flow, published } = announcements();
    await expect(agentFrom(flow).run("a")).rejects.toMatchObject({ code: "needs-person" });
    await expect(agentFrom(flow).run("b", { approve: () => ({ reject: "No" }) })).rejects.toThrow("No");
    await agentFrom(flow).run("c", { approve: () => true });
    expect(published).toEqual(["c (take 3)"]);
  });
});
