import { Callback, checkArgument, checkOptions, having, Text } from "./arguments.js";
import type { Graph } from "./graph.js";
import type { Json } from "./json.js";
import type { Office } from "./office.js";
import type { Request } from "./request.js";

export interface RunInfo {
  id: string;
  workflow: string;
  /** Who started the run. */
  requester: string;
  /** The configured `publish.channel`, or else where the command was typed. Absent when there is neither. */
  destination?: string;
}

export interface OnceOptions<T> {
  /** Asks the service whether the effect with this key happened: its result if so, `undefined` if not. */
  lookup?: (key: string) => T | undefined | Promise<T | undefined>;
}

/** What executors and tools can do that outlives a crash. */
export interface Durable extends Office {
  readonly run: RunInfo;
  /** Aborts when the step times out, the run is cancelled or the process stops. */
  readonly signal: AbortSignal;
  /** Asks an agent, a workflow or a person. If a person is needed, the step pauses and later runs again. */
  ask<In, Out>(askable: Askable<In, Out>, input: NoInfer<In>): Promise<Out>;
  /** Remembers a result, so that a step which pauses for a person gets the same one when it runs again. */
  remember<T>(name: string, compute: () => T | Promise<T>): Promise<T>;
  /** Performs an outside effect once per visit, whatever is retried. Pass `key` on as the idempotency key. */
  once<T>(name: string, effect: (key: string) => T | Promise<T>, options?: OnceOptions<T>): Promise<T>;
}

export interface StateBag {
  get<T>(key: string): T | undefined;
  /** Others see the value from the next superstep on, and never if this attempt fails. */
  set(key: string, value: unknown): void;
}

export type Attachment = { name: string; content: string | Uint8Array };
export type Publication = { channel: string; body: string; files?: readonly Attachment[] };
export type Telling = { text: string; to: "thread" | "requester" };
export type Receipt = { channel: string; id: string };

export interface Context<Sends = never> extends Durable {
  /** Shared by the run's executors; `own` is private to this one. */
  readonly state: StateBag & { readonly own: StateBag };
  /** Sends a message along this executor's edges, or only along those to the node named by `to`. */
  send(message: Sends, options?: { to?: string }): void;
  /** Yields a result of the run. */
  output(value: unknown): void;
  /** Says what this step is doing. The card shows it once the run has been at work for a few seconds. */
  progress(text: string): void;
  /** Once this step has succeeded, posts Markdown in the thread of the run's newest card, or to its requester alone. */
  tell(text: string, options?: { to?: Telling["to"] }): void;
  /** Posts Markdown to a channel, and any files in its thread, each once. Files need the workflow's `publishesFiles`. */
  publish(publication: Publication): Promise<Receipt>;
}

/** Filled in by the layers above, which add what their askables need, such as the model. */
// biome-ignore lint/suspicious/noEmptyInterface: it exists to be augmented
export interface Services {}

export type TokenUse = { model: string; inputTokens: number; outputTokens: number };

/** What a model was sent and what it answered, for the run's history. */
export type ModelExchange = {
  agent: string;
  messages: { role: string; content: string; toolCalls?: { name: string; arguments: string }[] }[];
  /** The names of the tools on offer. */
  tools: string[];
  /** Absent, like `usage`, if the call failed. */
  answer?: { content: string; toolCalls: { name: string; arguments: string }[]; finish: string };
  usage?: TokenUse;
};

/** The engine as an askable sees it. Names are scoped to one `ask`. */
export interface Host extends Durable {
  readonly services: Services;
  /** A host whose names cannot collide with this one's. */
  within(name: string): Host;
  /** The answer to this very request. Until there is one, opens the request and throws `Suspension`. */
  request(request: Request): Json;
  /** Runs a graph inside this step and returns its outputs. Its requests become this step's. */
  runGraph(graph: Graph, input: unknown): Promise<Json[]>;
  /** Makes a model call when its turn has come. Throws if the run's or the day's budget is used up. */
  withModel<T>(call: () => Promise<T>): Promise<T>;
  spend(use: TokenUse): void;
  /** Keeps a model call, which has just ended, in the history of the step. */
  logCall(startedAt: Date, call: ModelExchange, error?: string): void;
  /** Passes on a piece of a model's answer as it arrives. */
  emitText(agent: string, text: string): void;
}

export interface Askable<In, Out> {
  readonly name: string;
  readonly "~ask": (input: In, host: Host) => Promise<Out>;
}

export const Asked = having("~ask", "an agent, a built workflow or a question");
const ONCE_OPTIONS = { lookup: Callback.optional() };

export function checkAsk(askable: unknown): void {
  checkArgument("ctx.ask()", "askable", askable, Asked);
}

/** Before the intent is recorded, after which a mistake would pass for an effect with an unknown outcome. */
export function checkOnce(name: unknown, effect: unknown, options: OnceOptions<unknown>): void {
  checkArgument("ctx.once()", "name", name, Text);
  checkArgument("ctx.once()", "effect", effect, Callback);
  checkOptions("ctx.once()", options, ONCE_OPTIONS);
}
