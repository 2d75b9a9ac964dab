import { z } from "zod";
import { IN_MEMORY, openSqlite } from "../store/sqlite/index.js";
import { Callback, CheckedLater, checkOptions, Schema, Signal, Text } from "../workflow/arguments.js";
import { GraphBuilder, type GraphOptions } from "../workflow/builder.js";
import type { Askable } from "../workflow/context.js";
import { toDot, toMermaid } from "../workflow/diagram.js";
import { CountersignError } from "../workflow/errors.js";
import { executor } from "../workflow/executor.js";
import type { Graph, Source, Target } from "../workflow/graph.js";
import type { Json } from "../workflow/json.js";
import { EXTRAS } from "../workflow/office.js";
import { Engine } from "./engine.js";
import type { RunEvent } from "./events.js";
import { checkSettingsApply, ENGINE_OPTIONS, type RuntimeOptions } from "./options.js";
import type { RunView } from "./reports/views.js";
import type { Response } from "./reviews/respond.js";
import { Runtime } from "./runtime.js";

export interface WorkflowOptions<In, Out> extends GraphOptions<In, Out> {
  /** One line, for Slack's command list and for a model that has the workflow as a tool. */
  description?: string;
}

interface RunOptions extends Omit<RuntimeOptions, "database" | "workflows"> {
  /** Default: "requester". */
  by?: string;
  onEvent?: (event: RunEvent) => void;
  /** Cancels the run. */
  signal?: AbortSignal;
}

type Unsigned<T> = T extends unknown ? Omit<T, "by"> & { by?: string } : never;

/** A run in memory that has ended or waits for people. */
export interface RunResult<Out> extends RunView<Out> {
  /** Answers an open request, by default as "reviewer", and goes on. Throws if the answer does not count. */
  respond(requestId: string, response: Unsigned<Response>): Promise<RunResult<Out>>;
}

/** A built graph. It can also be a node of another graph, or be asked from inside a step. */
export interface Workflow<In = never, Out = unknown> extends Target<In>, Source<Out>, Askable<In, Out[]> {
  readonly description: string | undefined;
  readonly input: z.ZodType;
  readonly graph: Graph;
  /** Runs in memory, with no set-up, until the run ends or waits. Throws if it stalls. */
  run(input: In, options?: RunOptions): Promise<RunResult<Out>>;
  toMermaid(): string;
  toDot(): string;
}

export function workflow<In, Out = Json>(options: WorkflowOptions<In, Out>): WorkflowBuilder<In, Out> {
  const Limit = z.number().or(z.literal(Infinity)).optional();
  checkOptions("workflow()", options, {
    name: Text,
    description: Text.optional(),
    start: CheckedLater,
    output: Schema.optional(),
    limits: z.strictObject({ supersteps: Limit, width: Limit, tokens: Limit, cost: Limit }).optional(),
    ...EXTRAS,
  });
  return new WorkflowBuilder(options);
}

export class WorkflowBuilder<In, Out> extends GraphBuilder<In, Out> {
  readonly #description: string | undefined;

  constructor(options: WorkflowOptions<In, Out>) {
    super(options);
    this.#description = options.description;
  }

  build(): Workflow<In, Out> {
    const graph = this.graph();
    const askable: Askable<In, Out[]> = {
      name: graph.name,
      "~ask": (input, host) => host.runGraph(graph, input) as Promise<Out[]>,
    };
    // The graph's own start parses the input, and its own steps have their timeouts.
    const node = executor({
      id: graph.name,
      input: z.unknown(),
      sends: z.unknown(),
      timeout: Number.MAX_SAFE_INTEGER,
      async run(input, ctx) {
        for (const output of await ctx.ask(askable, input as In)) ctx.send(output);
      },
    });
    return Object.freeze({
      ...askable,
      "~target": node["~target"],
      "~source": node["~source"] as Source<Out>["~source"],
      description: this.#description,
      input: graph.start.input,
      graph,
      run: (input: In, options?: RunOptions) => runInMemory<Out>(graph, input, options),
      toMermaid: () => toMermaid(graph),
      toDot: () => toDot(graph),
    });
  }
}

async function runInMemory<Out>(graph: Graph, input: unknown, all: RunOptions = {}): Promise<RunResult<Out>> {
  checkOptions("run()", all, {
    ...ENGINE_OPTIONS,
    by: Text.optional(),
    onEvent: Callback.optional(),
    signal: Signal.optional(),
  });
  const { by = "requester", onEvent, signal: given, ...options } = all;
  checkSettingsApply(options.settings, [{ graph }]);
  given?.throwIfAborted();
  const engine = new Engine(openSqlite(IN_MEMORY, "driver"), { ...options, workflows: [{ graph }] });
  const runtime = new Runtime(engine);
  // With no timer, a result that nobody answers keeps nothing alive.
  await engine.drive({ poll: false });
  const listenerFailed = new AbortController();
  const signal = AbortSignal.any([listenerFailed.signal, ...(given ? [given] : [])]);
  engine.events.listen(undefined, (event, run) => {
    try {
      if (event) onEvent?.({ ...structuredClone(event), run });
    } catch (error) {
      listenerFailed.abort(error);
    }
  });
  const { id } = await runtime.start(graph.name, input, { by });
  const abort = (): Promise<void> => runtime.close({ grace: 0 });

  async function settle(): Promise<RunResult<Out>> {
    signal.addEventListener("abort", abort);
    if (signal.aborted) await abort();
    const view = (await runtime.settled(id).finally(() => {
      signal.removeEventListener("abort", abort);
      signal.throwIfAborted();
    })) as RunView<Out>;
    if (view.stall) throw new CountersignError(view.stall.cause, view.stall.message);
    return {
      ...view,
      async respond(requestId, response) {
        const result = await runtime.respond(requestId, { ...response, by: response.by ?? "reviewer" });
        if (!result.accepted) throw new CountersignError(result.reason, result.message);
        return settle();
      },
    };
  }
  return settle();
}
