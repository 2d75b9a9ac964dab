import { requireReview } from "../../review/human-review.js";
import type { Host } from "../../workflow/context.js";
import { messageOf, Rejection, StepError } from "../../workflow/errors.js";
import type { Json } from "../../workflow/json.js";
import type { View } from "../../workflow/request.js";
import type { ToolCall } from "../messages.js";
import { layeredOnce, type Middleware, stopsTheStep, type ToolInvocation } from "../middleware.js";
import { readJson } from "../shape.js";
import { traceTool } from "../tracing.js";
import { approvalView } from "./approval-view.js";
import type { Tool, ToolResult } from "./tool.js";

export interface Caller {
  agent: string;
  tools: ReadonlyMap<string, Tool>;
  middleware: readonly Middleware[];
}

export type Outcome =
  | { kind: "done"; content: string; arguments: Json }
  /** The model or the tool went wrong. Such calls are bounded. */
  | { kind: "failed"; content: string }
  /** A person said no, or said yes and the service said no. */
  | { kind: "rejected"; content: string }
  /** A hosted call, which the provider has yet to make. */
  | { kind: "approved"; content: string };

/** Decided once and remembered, so that neither a second parse nor new code changes a call that awaits approval. */
type Plan = { problem: string } | Planned;
type Planned = { arguments: Json; review?: View; isEffect?: boolean };

/** Takes one call from the model's text, through approval, to what the model is told. */
export async function callTool(call: ToolCall, caller: Caller, host: Host): Promise<Outcome> {
  const plan = await host.remember("plan", () => (call.server ? planHosted : planLocal)(call, caller));
  if ("problem" in plan) return { kind: "failed", content: plan.problem };

  let subject = { tool: fullName(call), arguments: plan.arguments };
  if (plan.review) {
    const { decision, feedback, request } = requireReview(host, subject, plan.review);
    if (decision !== "approve") return rejected(feedback);
    subject = request.subject as typeof subject;
  }
  if (call.server) return { kind: "approved", content: "A person approved this call." };
  const outcome = await host.remember("result", () =>
    execute(call, { ...plan, arguments: subject.arguments }, caller, host),
  );
  return plan.review && outcome.kind === "failed" ? { ...outcome, kind: "rejected" } : outcome;
}

async function planLocal({ name, arguments: text }: ToolCall, { agent, tools }: Caller): Promise<Plan> {
  const tool = tools.get(name);
  if (!tool)
    return { problem: `There is no tool "${name}". The tools are: ${[...tools.keys()].join(", ") || "none"}.` };
  const args = await tool.input.read(text);
  if (!args.ok) return invalid(args.problem);
  const { needsApproval, show, isEffect } = tool;
  const needed = typeof needsApproval === "function" ? await needsApproval(structuredClone(args.value)) : needsApproval;
  // Only a plain "no" skips the review: a predicate that forgets to return must not.
  if (needed === false) return { arguments: args.value, isEffect };
  const review = approvalView(agent, name, JSON.stringify(args.value, null, 2), show?.(structuredClone(args.value)));
  return { arguments: args.value, review, isEffect };
}

async function planHosted(call: ToolCall, { agent }: Caller): Promise<Plan> {
  const args = readJson(call.arguments);
  if (!args.ok) return invalid(args.problem);
  // The provider sends its own text, in which a parse could round a long number or drop a repeated key.
  return { arguments: args.value, review: approvalView(agent, fullName(call), call.arguments) };
}

async function execute(
  call: ToolCall,
  { arguments: args, isEffect }: Planned,
  { agent, tools, middleware }: Caller,
  host: Host,
): Promise<Outcome> {
  const tool = tools.get(call.name);
  if (!tool || !(await tool.input.read(call.arguments)).ok) {
    const message = `The tool "${call.name}" is gone or takes other arguments. The run goes on once that code is back.`;
    throw new StepError("changed-code", message);
  }
  const invocation = (): ToolInvocation => ({ agent, tool: call.name, arguments: structuredClone(args) });
  const layers = middleware.map(
    (each) => (_: unknown, next: () => Promise<ToolResult>) => each.tool?.(invocation(), next) ?? next(),
  );
  // If new code calls the tool harmless, an effect that is on record must still not happen again.
  const planned = isEffect ? { ...tool, isEffect } : tool;
  const core = (): Promise<ToolResult> => traceTool(call, args, () => run(planned, args, host));
  try {
    const { content, failed } = await layeredOnce<void, ToolResult>(layers, core, undefined);
    return failed ? { kind: "failed", content } : { kind: "done", content, arguments: args };
  } catch (error) {
    if (error instanceof Rejection) return rejected(error.message);
    throw error;
  }
}

async function run(tool: Tool, args: Json, host: Host): Promise<ToolResult> {
  const inside = host.within("inside");
  const { lookup } = tool;
  // A failed effect may have happened all the same. The model is not told, or it would ask for it again.
  if (tool.isEffect) {
    return host.once(tool.name, (key) => tool.run(structuredClone(args), inside, key), {
      lookup: lookup && ((key) => lookup(key, structuredClone(args))),
    });
  }
  try {
    return await tool.run(structuredClone(args), inside);
  } catch (error) {
    if (stopsTheStep(error) || error instanceof Rejection || host.signal.aborted) throw error;
    return { content: `The tool failed: ${messageOf(error)}`, failed: true };
  }
}

function fullName({ name, server }: ToolCall): string {
  return server ? `${name} on ${server}` : name;
}

function invalid(problem: string): Plan {
  return { problem: `The arguments are not valid: ${problem}. Correct them and call again.` };
}

function rejected(reason: string): Outcome {
  return { kind: "rejected", content: `A person rejected this call.${reason ? ` Their reason: ${reason}` : ""}` };
}
