import { type Arrival, type Checkpoint, type Fork, type Lineage, type Task, taskKey } from "./checkpoint.js";

// A revision that comes back to the step where branches part begins a new round of them. Without telling the rounds
// apart, a join would put one reviewer's approval of the old text beside another's of the new one.

/** The forks of a message that `sender` sends to one of several targets. A new round is noted in `checkpoint`. */
export function forkTo(checkpoint: Checkpoint, sender: Task, target: string, { forks = [], item }: Lineage): Fork[] {
  const earlier = forks.find(({ first }) => first.startsWith(`${sender.node}#`));
  const first = earlier?.isRevised ? earlier.first : taskKey(sender);
  const branch = `${first} ${target} ${item ?? ""}`;
  if (earlier?.isRevised) {
    checkpoint.rounds ??= {};
    checkpoint.rounds[branch] = sender.visit;
  }
  return [...forks.filter((fork) => fork !== earlier), { first, branch, round: sender.visit }];
}

export function asRevised(forks: Fork[] | undefined): Fork[] | undefined {
  return forks?.map((fork) => ({ ...fork, isRevised: true }));
}

export function isOutdated({ rounds = {} }: Checkpoint, { forks = [] }: Arrival): boolean {
  return forks.some(({ branch, round }) => round < (rounds[branch] ?? 0));
}

/** Of a join's message: one for each step at which its branches had parted. */
export function forksOf(arrivals: Arrival[]): Fork[] {
  return [...new Map(arrivals.flatMap(({ forks = [] }) => forks).map((fork) => [fork.first, fork])).values()];
}
