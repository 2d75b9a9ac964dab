import { agent, tool } from "countersign";
import { scriptedModel, testWorkflow } from "countersign/testing";
import { onTestFinished } from "vitest";
import { z } from "zod";

export const member = (name, options = {}) => agent({ name, instructions: `You are ${name}.`, ...options });

/** Each agent answers from its own list or function. With neither, it says its name and the number of its call. */
export function cast(scripts = {}) {
  const model = scriptedModel((request) => {
    const call = askedOf(model, request.agent).length;
    const script = scripts[request.agent];
    if (!script) return `${request.agent} ${call}`;
    return typeof script === "function" ? script(request, call) : script[call - 1];
  });
  return model;
}

export const askedOf = (model, name) => model.requests.filter((request) => request.agent === name);
export const order = (model) => model.requests.map((request) => request.agent);
/** What a model read, without its instructions. */
export const read = (request) => request.messages.slice(1).map(({ role, content }) => `${role}: ${content}`);
export const said = (run) => run.outputs[0].transcript.map(({ speaker, text }) => `${speaker}: ${text}`);
export const call = (name, args = {}) => ({ toolCalls: [{ name, arguments: args }] });

export async function tested(flow, model, options = {}) {
  const t = await testWorkflow(flow, { model, ...options });
  onTestFinished(() => t.close());
  return t;
}

/** A reply that never comes, and a promise that says when it has been asked for. */
export function silence() {
  let arrive: () => void;
  const reached = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  const reply = () => {
    arrive();
    return new Promise(() => {});
  };
  return { reached, reply };
}

/** Starts a run, crashes while a model is being asked, and returns the run as it then settles. */
export async function crashing(flow, model, { reached }, input = "task") {
  const t = await tested(flow, model);
  const { id } = await t.runtime.start(flow.name, input, { by: "requester" });
  await reached;
  await t.restart();
  return t.runtime.settled(id);
}

export function refundTool() {
  const paid = [];
  const refund = tool({
    name: "refund",
    description: "Pays money back.",
    input: z.object({ dollars: z.number() }),
    needsApproval: true,
    run: ({ dollars }) => `receipt-${paid.push(dollars)}`,
  });
  return { refund, paid };
}
