import type { Durable } from "../workflow/context.js";
import { CountersignError, Suspension } from "../workflow/errors.js";
import type { Json } from "../workflow/json.js";
import type { Message } from "./messages.js";
import type { ModelReply, ModelRequest } from "./model.js";
import type { AgentResult } from "./result.js";
import type { ToolResult } from "./tools/tool.js";

export type Turn = { agent: string; messages: Message[] };
export type ToolInvocation = { agent: string; tool: string; arguments: Json };

/** Each layer goes on by calling `next`, or answers in its place. The first one listed is the outermost. */
export interface Middleware {
  /** Around a whole turn. Like the step it is in, it runs again after each pause for a person. */
  run?(turn: Turn, next: (turn: Turn) => Promise<AgentResult<unknown>>): Promise<AgentResult<unknown>>;
  /** Around each model call. */
  model?(request: ModelRequest, next: (request: ModelRequest) => Promise<ModelReply>): Promise<ModelReply>;
  /** Around each tool call, after any approval. It sees a copy of the arguments and cannot change them. */
  tool?(call: ToolInvocation, next: () => Promise<ToolResult>): Promise<ToolResult>;
}

/** Gives an agent knowledge for one turn, such as retrieved documents or memories. Each method runs once a turn. */
export interface ContextProvider {
  /** Text is added to the instructions, and messages go before the conversation. Neither enters the session. */
  provide(turn: Turn, ctx: Durable): Provided | Promise<Provided>;
  record?(result: AgentResult<unknown>, ctx: Durable): void | Promise<void>;
}

type Provided = string | Message[] | undefined;
type Next<In, Out> = (input: In) => Promise<Out>;
type Layer<In, Out> = (input: In, next: Next<In, Out>) => Promise<Out>;

export function layered<In, Out>(layers: (Layer<In, Out> | undefined)[], core: Next<In, Out>): Next<In, Out> {
  return layers.reduceRight<Next<In, Out>>((next, layer) => (layer ? (input) => layer(input, next) : next), core);
}

/** For a core that may pause or have effects: the layers can neither repeat it nor hide that it stopped the step. */
export async function layeredOnce<In, Out>(
  layers: (Layer<In, Out> | undefined)[],
  core: Next<In, Out>,
  input: In,
): Promise<Out> {
  let started: Promise<Out> | undefined;
  try {
    return await layered(layers, async (given) => {
      if (started) throw new CountersignError("bad-middleware", "A middleware called `next` twice. Call it only once.");
      started = core(given);
      return started;
    })(input);
  } finally {
    await started?.catch((error: unknown) => {
      if (stopsTheStep(error)) throw error;
    });
  }
}

/** A pause, or a failure that the runtime must see, as opposed to one that a model or a middleware may handle. */
export function stopsTheStep(error: unknown): boolean {
  return error instanceof Suspension || error instanceof CountersignError;
}
