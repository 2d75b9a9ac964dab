import { handoff } from "countersign";
import { expect, test } from "vitest";
import { askedOf, call, cast, crashing, member, order, read, refundTool, said, silence, tested } from "./support.js";

const [triage, billing, tech] = [member("triage"), member("billing", { description: "Invoices." }), member("tech")];
const desk = (options = {}) => handoff({ name: "desk", participants: [triage, billing, tech], ...options });
const reply = (text) => ({ decision: "answer", value: { reply: text }, by: "requester" });
const toolsOf = (request) => request.tools.map(({ name }) => name);

test("an agent hands over with its words and its note, and the answer ends the run", async () => {
  const model = cast({ triage: [{ text: "One moment.", ...call("handoff_to_billing", { note: "Order 7." }) }] });
  const run = await desk({ askUser: false }).run("task", { model });
  expect(run.outputs).toMatchObject([{ text: "billing 1", ended: "done" }]);
  expect(read(model.requests[1])).toEqual(["user: task", "user: [triage] One moment.\n\nOver to billing. Order 7."]);
  expect(toolsOf(model.requests[1])).toEqual(["handoff_to_triage", "handoff_to_tech"]);
  expect(model.requests[0].tools[0].description).toContain("Invoices.");
});

test("an agent cannot leave its routes, and is told so", async () => {
  const model = cast({ triage: [call("handoff_to_tech"), call("handoff_to_billing")] });
  await desk({ askUser: false, routes: { triage: ["billing"], billing: ["tech"] } }).run("task", { model });
  expect(order(model)).toEqual(["triage", "triage", "billing"]);
  expect(read(model.requests[1]).at(-1)).toContain('no tool "handoff_to_tech"');
});

test("the requester's reply goes to the agent who answered, also after a restart, and an empty one ends it", async () => {
  const model = cast({ triage: [call("handoff_to_tech")] });
  const t = await tested(desk(), model);
  let run = await t.start("task");
  expect(run.requests).toMatchObject([{ kind: "question", askOf: "requester", view: { body: "tech 1" } }]);
  await t.restart();
  run = await t.respond(run.requests[0].id, reply("Still broken."));
  expect(read(model.requests.at(-1)).slice(-2)).toEqual(["assistant: tech 1", "user: Still broken."]);
  run = await t.respond(run.requests[0].id, reply(" "));
  expect(run.outputs).toMatchObject([{ text: "tech 2", ended: "user" }]);
  expect(order(model)).toEqual(["triage", "tech", "tech"]);
});

test("declining to reply rejects the run", async () => {
  const waiting = await desk().run("task", { model: cast() });
  const run = await waiting.respond(waiting.requests[0].id, { decision: "reject", by: "requester" });
  expect(run).toMatchObject({ status: "rejected", outputs: [] });
});

test("until is checked after agents and after the user", async () => {
  const flow = desk({ until: (transcript) => transcript.at(-1).text === "bye" });
  expect((await flow.run("task", { model: cast({ triage: ["bye"] }) })).outputs[0].ended).toBe("until");
  const waiting = await flow.run("task", { model: cast() });
  const run = await waiting.respond(waiting.requests[0].id, reply("bye"));
  expect(run.outputs).toMatchObject([{ text: "triage 1", ended: "until" }]);
});

test("agents that pass the conversation back and forth stop at maxTurns", async () => {
  const model = cast({ triage: () => call("handoff_to_tech"), tech: () => call("handoff_to_triage") });
  const run = await desk({ maxTurns: 5 }).run("task", { model });
  expect(run.outputs[0].ended).toBe("max-turns");
  expect(model.requests).toHaveLength(5);
});

test("each reply of the user renews maxTurns", async () => {
  const model = cast({ triage: [call("handoff_to_tech"), "back"], tech: ["hello", call("handoff_to_triage")] });
  const waiting = await desk({ maxTurns: 2 }).run("task", { model });
  const run = await waiting.respond(waiting.requests[0].id, reply("more"));
  expect(run.requests[0].view.body).toBe("back");
});

test("an approved tool runs once; its agent remembers the call and others never see it", async () => {
  const { refund, paid } = refundTool();
  const model = cast({ clerk: [call("refund", { dollars: 40 }), "Paid.", call("handoff_to_tech")] });
  const t = await tested(desk({ participants: [member("clerk", { tools: [refund] }), tech] }), model);
  let run = await t.start("task");
  await t.restart();
  expect(paid).toEqual([]);
  run = await t.respond(run.requests[0].id, { decision: "approve" });
  await t.respond(run.requests[0].id, reply("And my printer?"));
  expect(paid).toEqual([40]);
  expect(read(askedOf(model, "clerk")[2])).toContain("tool: receipt-1");
  expect(JSON.stringify(askedOf(model, "tech"))).not.toContain("receipt-1");
});

test("a restart after a handoff goes on with the agent who took over", async () => {
  const stop = silence();
  const model = cast({ triage: [call("handoff_to_tech")], tech: (_, n) => (n === 1 ? stop.reply() : "fixed") });
  const run = await crashing(desk({ askUser: false }), model, stop);
  expect(said(run)).toEqual(["user: task", "triage: Over to tech.", "tech: fixed"]);
});
