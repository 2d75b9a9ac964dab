import type { z } from "zod";
import type { Context } from "./context.js";
import type { Json } from "./json.js";
import type { Extras } from "./office.js";
import type { Request } from "./request.js";

export interface ExecutorNode {
  kind: "executor";
  id: string;
  input: z.ZodType;
  sends?: z.ZodType;
  timeoutMs: number;
  /** Unset: one attempt, or a few when the error says that waiting may mend it. */
  attempts?: number;
  backoffMs?: number;
  run(input: Json, ctx: Context<unknown>): unknown;
}

export type ReviewPort = "approved" | "revised" | "rejected";

/** A node that does no work of its own: it opens a request and passes the answer on through a port. */
export interface ReviewNode {
  kind: "review";
  id: string;
  input: z.ZodType;
  request(subject: Json, allowed: { revisable: boolean; editable: boolean }): Request;
  outcomeOf(answer: Json): { port: ReviewPort } | { edited: string };
  /** Whether it reviews money, which has no default approver. */
  money: boolean;
  applyEdit?: (subject: Json, text: string) => unknown;
}

export type Node = ExecutorNode | ReviewNode;

/** Where an edge can begin. `message` is never set: it carries the type. */
export interface Source<Message> {
  readonly "~source": { node: Node; port?: ReviewPort; message?: Message };
}

/** Where an edge can end. `accept` is never set: it carries the type. */
export interface Target<Message> {
  readonly "~target": { node: Node; accept?: (message: Message) => void };
}

export const MISSING_BRANCHES = ["failed", "timed-out", "skipped"] as const;
export type MissingBranch = (typeof MISSING_BRANCHES)[number];

export interface Join {
  to: string;
  /** Outlets, in declared order. */
  sources: readonly string[];
  allow: readonly MissingBranch[];
}

export interface Edge {
  kind: "direct" | "conditional" | "fan-out" | "switch" | "fan-in";
  /** An outlet: a node's id, with `.port` for a review. */
  from: string;
  to: readonly string[];
  /** Narrows `to` for one message. */
  choose?: (message: Json) => readonly string[];
  /** For diagrams, one for each of `to`. */
  labels?: readonly (string | undefined)[];
}

/** Caps on what a run may do between one human answer and the next. */
export interface Limits {
  supersteps: number;
  /** Messages delivered in one superstep. */
  width: number;
  tokens: number;
  /** In the currency of the configured prices. */
  cost?: number;
}

export interface Graph extends Extras {
  name: string;
  start: Node;
  output?: z.ZodType;
  limits: Limits;
  nodes: ReadonlyMap<string, Node>;
  /** By outlet. */
  edges: ReadonlyMap<string, readonly Edge[]>;
  /** By target. */
  joins: ReadonlyMap<string, Join>;
}

const REVIEW_PORTS: readonly ReviewPort[] = ["approved", "revised", "rejected"];

export function outlet(nodeId: string, port?: ReviewPort): string {
  return port ? `${nodeId}.${port}` : nodeId;
}

export function outletsOf(node: Node): string[] {
  return node.kind === "review" ? REVIEW_PORTS.map((port) => outlet(node.id, port)) : [node.id];
}

/** The given nodes and all they lead to, without passing through `avoid`. */
export function reachable(graph: Graph, from: Iterable<string>, avoid?: string): Set<string> {
  const found = new Set(from);
  for (const id of found) {
    const node = graph.nodes.get(id);
    for (const edge of node ? outletsOf(node).flatMap((name) => graph.edges.get(name) ?? []) : []) {
      for (const to of edge.to) if (to !== avoid) found.add(to);
    }
  }
  return found;
}

export function reviewsMoney({ nodes }: Graph): boolean {
  return [...nodes.values()].some((node) => node.kind === "review" && node.money);
}
