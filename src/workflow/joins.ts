import { z } from "zod";
import type { Arrival, Branch, Task } from "./checkpoint.js";
import { type Graph, type Join, type MissingBranch, outletsOf, reachable } from "./graph.js";
import type { Json } from "./json.js";

/** The input schema for the target of a fan-in. */
export function branches<Value extends z.ZodType>(
  value: Value,
): z.ZodType<Branch<z.output<Value>>[], Branch<z.input<Value>>[]> {
  const source = z.string();
  const done = z.object({ source, status: z.literal("done"), value });
  const missing = z.object({ source, status: z.enum(["failed", "timed-out", "skipped"]), error: z.string() });
  return z.array(z.discriminatedUnion("status", [done, missing])) as never;
}

/**
 * The join that may go on without this node's result, and the outlet it knows the branch by.
 * Only a straight line from the node to the join counts: otherwise something else would wait in vain.
 */
export function excusingJoin(
  graph: Graph,
  nodeId: string,
  status: MissingBranch,
): { to: string; source: string } | undefined {
  const line = new Set([nodeId]);
  for (const source of line) {
    const [edge, ...others] = graph.edges.get(source) ?? [];
    const to = edge?.to[0];
    if (!edge || !to || others.length > 0) return undefined;
    if (edge.kind === "fan-in") return graph.joins.get(to)?.allow.includes(status) ? { to, source } : undefined;
    if (edge.kind === "direct") line.add(to);
  }
  return undefined;
}

/** One round of the join, in declared order, if each source has arrived or may be skipped. */
export function fullRound(graph: Graph, join: Join, arrivals: Arrival[], tasks: Task[]): Arrival[] | undefined {
  const first = new Map<string, Arrival>();
  for (const arrival of arrivals) {
    if (arrival.to === join.to && !first.has(arrival.branch.source)) first.set(arrival.branch.source, arrival);
  }
  const absent = join.sources.filter((source) => !first.has(source));
  if (absent.length === join.sources.length) return undefined;
  if (absent.length > 0) {
    if (!join.allow.includes("skipped")) return undefined;
    const coming = outletsAhead(graph, join, arrivals, tasks);
    if (absent.some((source) => coming.has(source))) return undefined;
  }
  return join.sources.map((source) => first.get(source) ?? { to: join.to, branch: skipped(source) });
}

/** The outlets that work still under way could send from before this join fires. */
function outletsAhead(graph: Graph, join: Join, arrivals: Arrival[], tasks: Task[]): Set<string> {
  const live = [...tasks.map((task) => task.node), ...arrivals.map((arrival) => arrival.to)];
  const ahead = reachable(
    graph,
    live.filter((id) => id !== join.to),
    join.to,
  );
  return new Set([...ahead].flatMap((id) => graph.nodes.get(id) ?? []).flatMap(outletsOf));
}

function skipped(source: string): Branch<Json> {
  return { source, status: "skipped", error: "No message took this branch." };
}
