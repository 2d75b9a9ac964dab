import { z } from "zod";
import { Callback, checkArgument, checkOptions, List, Text } from "./arguments.js";
import type { Branch } from "./checkpoint.js";
import { CountersignError } from "./errors.js";
import {
  type Edge,
  type Graph,
  type Join,
  type Limits,
  MISSING_BRANCHES,
  type MissingBranch,
  type Node,
  outlet,
  type Source,
  type Target,
} from "./graph.js";
import type { Json } from "./json.js";
import type { Extras } from "./office.js";
import { validate } from "./validate.js";

export interface GraphOptions<In, Out> extends Extras {
  name: string;
  start: Target<In>;
  /** Checks the outputs and gives them a type. */
  output?: z.ZodType<Out>;
  limits?: Partial<Limits>;
}

/** The first case that holds takes the message. A type guard narrows it for its target. */
export interface Switch<Message, Builder> {
  case<Narrowed extends Message = never>(
    when: (message: Message) => message is Narrowed,
    to: Target<NoInfer<Narrowed>>,
    label?: string,
  ): Switch<Exclude<Message, Narrowed>, Builder>;
  case(when: (message: Message) => boolean, to: Target<Message>, label?: string): Switch<Message, Builder>;
  default(to: Target<Message>): Builder;
}

/** Each link must send what the next one takes. */
type Chain<Links> = Links extends [unknown, infer Next, ...infer Rest]
  ? [Next extends Target<infer Message> ? Source<Message> : never, ...Chain<[Next, ...Rest]>]
  : [Target<never>];

type Condition = (message: never) => boolean;

export const DEFAULT_LIMITS: Limits = { supersteps: 1000, width: 10_000, tokens: 2_000_000 };

export class GraphBuilder<In, Out> {
  readonly #options: GraphOptions<In, Out>;
  readonly #nodes = new Set<Node>();
  readonly #edges: Edge[] = [];
  readonly #joins: Join[] = [];
  readonly #openSwitches = new Set<{ from: string }>();

  constructor(options: GraphOptions<In, Out>) {
    this.#options = options;
    this.#target(options.start);
  }

  edge<Message>(from: Source<NoInfer<Message>>, to: Target<Message>): this;
  edge<Message, Narrowed extends Message = never>(
    from: Source<Message>,
    to: Target<NoInfer<Narrowed>>,
    options: { when: (message: Message) => message is Narrowed; label?: string },
  ): this;
  edge<Message>(
    from: Source<Message>,
    to: Target<NoInfer<Message>>,
    options: { when: (message: Message) => boolean; label?: string },
  ): this;
  edge(source: Source<unknown>, target: Target<never>, options?: { when: Condition; label?: string }): this {
    const from = this.#outlet(source);
    const to = [this.#target(target)];
    if (!options) return this.#add({ kind: "direct", from, to });
    checkOptions("edge()", options, { when: Callback, label: Text.optional() });
    const { when, label } = options;
    return this.#add({
      kind: "conditional",
      from,
      to,
      labels: [label],
      choose: (message) => (holds(when, message) ? to : []),
    });
  }

  chain<Links extends [unknown, unknown, ...unknown[]]>(...links: Links & Chain<Links>): this {
    const nodes = links as unknown as (Source<never> & Target<never>)[];
    nodes.reduce((from, to) => {
      this.edge(from, to);
      return to;
    });
    return this;
  }

  /** Sends each message to all of the targets, or to those that `select` picks. */
  fanOut<Message>(
    source: Source<Message>,
    targets: readonly Target<NoInfer<Message>>[],
    options: { select?: (message: Message) => readonly Target<never>[] } = {},
  ): this {
    checkArgument("fanOut()", "targets", targets, List);
    checkOptions("fanOut()", options, { select: Callback.optional() });
    const { select } = options;
    const from = this.#outlet(source);
    const to = targets.map((target) => this.#target(target));
    if (!select) return this.#add({ kind: "fan-out", from, to });
    const choose = (message: Json): string[] => {
      const picked = new Set(select(message as Message).map((target) => target["~target"].node.id));
      const chosen = to.filter((id) => picked.delete(id));
      if (picked.size > 0) throw new Error(`it picked ${[...picked].join(", ")}, which is not among its targets`);
      return chosen;
    };
    return this.#add({ kind: "fan-out", from, to, choose });
  }

  /** Waits for one message from each source. `allow` lists the ways in which a branch may go missing. */
  fanIn<Message>(
    sources: readonly Source<NoInfer<Message>>[],
    target: Target<Branch<Message>[]>,
    options: { allow?: readonly MissingBranch[] } = {},
  ): this {
    checkArgument("fanIn()", "sources", sources, List);
    checkOptions("fanIn()", options, { allow: z.array(z.enum(MISSING_BRANCHES)).optional() });
    const { allow = [] } = options;
    const outlets = sources.map((source) => this.#outlet(source));
    const to = this.#target(target);
    this.#joins.push({ to, sources: outlets, allow: [...allow] });
    for (const from of outlets) this.#add({ kind: "fan-in", from, to: [to] });
    return this;
  }

  switch<Message>(source: Source<Message>): Switch<Message, this> {
    const open = { from: this.#outlet(source) };
    const cases: { when: Condition; to: string; label: string }[] = [];
    this.#openSwitches.add(open);
    const builder = {
      case: (when: Condition, target: Target<never>, label = `case ${cases.length + 1}`): unknown => {
        cases.push({ when, to: this.#target(target), label });
        return builder;
      },
      default: (target: Target<never>): this => {
        const all = [...cases, { when: () => true, to: this.#target(target), label: "default" }];
        this.#openSwitches.delete(open);
        return this.#add({
          kind: "switch",
          from: open.from,
          to: all.map(({ to }) => to),
          labels: all.map(({ label }) => label),
          choose: (message) => [all.find(({ when }) => holds(when, message))?.to as string],
        });
      },
    };
    return builder as Switch<Message, this>;
  }

  protected graph(): Graph {
    const {
      name,
      start,
      output,
      limits,
      settings,
      clean,
      startsInPrivate,
      publishesFiles,
      subcommands,
      agents,
      periodic,
    } = this.#options;
    const edges = new Map<string, Edge[]>();
    for (const edge of this.#edges) edges.get(edge.from)?.push(edge) ?? edges.set(edge.from, [edge]);
    const graph: Graph = {
      name,
      start: start["~target"].node,
      output,
      settings,
      clean,
      startsInPrivate,
      publishesFiles,
      subcommands,
      checks: this.#options.checks,
      forPrograms: this.#options.forPrograms,
      agents,
      periodic,
      limits: withDefaults(limits),
      nodes: new Map([...this.#nodes].map((node) => [node.id, node])),
      edges,
      joins: new Map(this.#joins.map((join) => [join.to, join])),
    };
    const openSwitches = [...this.#openSwitches].map(({ from }) => from);
    validate(graph, { nodes: [...this.#nodes], joins: this.#joins, openSwitches });
    return graph;
  }

  #add(edge: Edge): this {
    this.#edges.push(edge);
    return this;
  }

  /** Types are not checked when a workflow file loads, so a mistyped port arrives as `undefined`. */
  #outlet(from: Source<unknown> | undefined): string {
    const source = from?.["~source"];
    if (!source)
      throw new CountersignError(
        "bad-graph",
        "An edge must start at an executor, or at one of a review's ports: review.approved, review.revised or review.rejected.",
      );
    const { node, port } = source;
    this.#nodes.add(node);
    return outlet(node.id, port);
  }

  #target(to: Target<never> | undefined): string {
    const node = to?.["~target"]?.node;
    if (!node)
      throw new CountersignError(
        "bad-graph",
        "A workflow's start, and the end of each edge, must be a step: an executor, an agent or a review, and not one of its ports.",
      );
    this.#nodes.add(node);
    return node.id;
  }
}

/** A limit that is `undefined` keeps its default. */
function withDefaults({
  supersteps = DEFAULT_LIMITS.supersteps,
  width = DEFAULT_LIMITS.width,
  tokens = DEFAULT_LIMITS.tokens,
  cost,
}: Partial<Limits> = {}): Limits {
  return { supersteps, width, tokens, cost };
}

/** An async condition returns a promise, which is truthy: taking that for "yes" would pick a branch unchecked. */
function holds(when: Condition, message: Json): boolean {
  const result: unknown = when(message as never);
  if (typeof result === "boolean") return result;
  throw new Error("it must return true or false, and cannot be async");
}
