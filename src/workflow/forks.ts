import { type Arrival, type Checkpoint, type Fork, type Lineage, type Task, taskKey } from "./checkpoint.js";
import { type Edge, type Graph, reachable } from "./graph.js";

// A revision that comes back to the step where branches part begins a new round of them. Without telling the rounds
// apart, a join would put one reviewer's approval of the old text beside another's of the new one.

const knownForks = new WeakMap<readonly Edge[], boolean>();

/** Whether two of a step's edges lead to one join. An edge that only goes to a log parts no branches. */
export function isFork(graph: Graph, step: string, edges: readonly Edge[]): boolean {
  if (graph.joins.size === 0) return false;
  if (!knownForks.has(edges)) {
    const targets = new Set(edges.flatMap(({ to }) => to).filter((id) => id !== step));
    const joins = [...targets].flatMap((id) => [...reachable(graph, [id], step)].filter((to) => graph.joins.has(to)));
    knownForks.set(edges, new Set(joins).size < joins.length);
  }
  return knownForks.get(edges) === true;
}

/** The forks of a message that `sender` sends down one of its branches. A new round is noted in `checkpoint`. */
export function forkTo(checkpoint: Checkpoint, sender: Task, target: string, { forks = [], item }: Lineage): Fork[] {
  const earlier = forks.find(({ first }) => first.startsWith(`${sender.node}#`));
  const fork = { first: earlier?.isRevised ? earlier.first : taskKey(sender), target, item, round: sender.visit };
  if (earlier?.isRevised) {
    checkpoint.rounds ??= {};
    // The revision may have split the item.
    for (const each of [earlier.item, item]) checkpoint.rounds[branchOf({ ...fork, item: each })] = fork.round;
  }
  // The forks that followed the earlier one belong to the earlier round.
  return [...(earlier ? forks.slice(0, forks.indexOf(earlier)) : forks), fork];
}

export function asRevised(forks: Fork[] | undefined): Fork[] | undefined {
  return forks?.map((fork) => ({ ...fork, isRevised: true }));
}

export function isOutdated({ rounds = {} }: Checkpoint, { forks = [] }: Arrival): boolean {
  return forks.some((fork) => fork.round < (rounds[branchOf(fork)] ?? 0));
}

/** Of a join's message: one for each step at which its branches had parted. */
export function forksOf(arrivals: Arrival[]): Fork[] {
  return [...new Map(arrivals.flatMap(({ forks = [] }) => forks).map((fork) => [fork.first, fork])).values()];
}

function branchOf({ first, target, item = "" }: Fork): string {
  return `${first} ${target} ${item}`;
}
