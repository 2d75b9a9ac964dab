import { z } from "zod";
import type { Arrival, Branch, Checkpoint, Lineage } from "./checkpoint.js";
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

export interface Round {
  item: string;
  /** In declared order. */
  arrivals: Arrival[];
}

/**
 * The rounds in which each source has arrived or may be skipped. A round holds branches of one item only, so two orders
 * that pass through the same branches are never mixed. A branch that was not split into items fits any.
 */
export function fullRounds(
  graph: Graph,
  join: Join,
  { arrivals, tasks }: Pick<Checkpoint, "arrivals" | "tasks">,
): Round[] {
  const waiting = arrivals.filter(({ to }) => to === join.to);
  const queues = new Map<string, Arrival[]>();
  for (const arrival of waiting.toReversed()) {
    const key = `${arrival.branch.source} ${arrival.item ?? ""}`;
    queues.get(key)?.push(arrival) ?? queues.set(key, [arrival]);
  }
  const queueFor = (source: string, item: string): Arrival[] | undefined => {
    const queue = queues.get(`${source} ${item}`);
    return queue?.length ? queue : item === "" ? undefined : queueFor(source, item.replace(/\d+\/$/, ""));
  };

  const rounds: Round[] = [];
  for (const item of new Set(waiting.map((arrival) => arrival.item ?? ""))) {
    while (join.sources.some((source) => queues.get(`${source} ${item}`)?.length)) {
      const found = join.sources.map((source) => queueFor(source, item));
      const absent = join.sources.filter((_, index) => !found[index]);
      if (absent.length > 0 && !maySkip(graph, join, absent, item, { arrivals, tasks })) break;
      rounds.push({
        item,
        arrivals: join.sources.map((source, index) => found[index]?.pop() ?? { to: join.to, branch: skipped(source) }),
      });
    }
  }
  return rounds;
}

/** Only if no work on this item could still send from one of the absent sources before the join fires. */
function maySkip(
  graph: Graph,
  join: Join,
  absent: string[],
  item: string,
  { arrivals, tasks }: Pick<Checkpoint, "arrivals" | "tasks">,
): boolean {
  if (!join.allow.includes("skipped")) return false;
  const related = ({ item: other = "" }: Lineage): boolean => other.startsWith(item) || item.startsWith(other);
  const partOfIt = ({ to, branch, item: other = "" }: Arrival): boolean =>
    to === join.to && absent.includes(branch.source) && other !== item && other.startsWith(item);
  if (arrivals.some(partOfIt)) return false;
  const live = [
    ...tasks.filter(related).map((task) => task.node),
    ...arrivals.filter(related).map((arrival) => arrival.to),
  ];
  const ahead = reachable(
    graph,
    live.filter((id) => id !== join.to),
    join.to,
  );
  const coming = new Set([...ahead].flatMap((id) => graph.nodes.get(id) ?? []).flatMap(outletsOf));
  return !absent.some((source) => coming.has(source));
}

function skipped(source: string): Branch<Json> {
  return { source, status: "skipped", error: "No message took this branch." };
}
