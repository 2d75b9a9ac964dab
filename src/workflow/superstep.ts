import { type Checkpoint, type Outcome, type Send, type Task, type Transition, taskKey } from "./checkpoint.js";
import { GraphFault } from "./fault.js";
import type { ExecutorNode, Graph } from "./graph.js";
import { excusingJoin } from "./joins.js";
import { type Json, storable } from "./json.js";
import type { TaskRequest } from "./request.js";
import { Routing } from "./routing.js";
import { changedCode, nodeFor } from "./values.js";

export interface PlannedTask {
  task: Task;
  node: ExecutorNode;
}

const UNRELATED =
  "its branches hold different items. To send parts of one item different ways, use ctx.send(part, { to }).";

export function begin(graph: Graph, input: unknown): Transition {
  const routing = new Routing(graph, { tasks: [], arrivals: [], state: {}, visits: {}, outputs: [], stretch: 0 });
  routing.deliver(graph.start.id, storable(input, `The input of "${graph.name}"`));
  return routing.finish();
}

export function phaseOf({ tasks, arrivals, rejected }: Checkpoint): "running" | "waiting" | "completed" | "rejected" {
  if (rejected !== undefined) return "rejected";
  if (tasks.length === 0) return arrivals.length === 0 ? "completed" : "running";
  return tasks.every((task) => task.parked) ? "waiting" : "running";
}

/** The executors to run next. Throws a `GraphFault` if the graph cannot go on. */
export function plan(graph: Graph, checkpoint: Checkpoint): PlannedTask[] {
  const due = checkpoint.tasks.filter((task) => !task.parked);
  const { supersteps, width } = graph.limits;
  if (checkpoint.stretch >= supersteps) {
    throw new GraphFault(
      "limit",
      `"${graph.name}" ran ${supersteps} supersteps without a person's answer (limits.supersteps).`,
    );
  }
  if (due.length > width) {
    throw new GraphFault(
      "limit",
      `"${graph.name}" has ${due.length} messages in one superstep, above ${width} (limits.width).`,
    );
  }
  return due.flatMap((task) => {
    const node = nodeFor(graph, task);
    return node.kind === "executor" ? [{ task, node }] : [];
  });
}

/** The checkpoint after a superstep. Outcomes count in the order of the tasks, never of completion. */
export function apply(graph: Graph, checkpoint: Checkpoint, outcomes: ReadonlyMap<string, Outcome>): Transition {
  const finished = checkpoint.tasks.filter((task) => outcomes.has(taskKey(task)));
  const tasks = checkpoint.tasks.filter((task) => !outcomes.has(taskKey(task)));
  const routing = new Routing(graph, { ...checkpoint, tasks, stretch: checkpoint.stretch + 1 });
  refuseTwoWriters(outcomes);
  for (const task of finished) {
    const key = taskKey(task);
    blaming(
      () => [key],
      () => applyOutcome(graph, routing, task, outcomes.get(key) as Outcome),
    );
  }
  const transition = blaming(
    (node) => finished.filter((task) => feeds(graph, task.node, node)).map(taskKey),
    () => routing.finish(),
  );
  if (outcomes.size === 0) refuseStuckJoin(graph, transition.checkpoint);
  return transition;
}

/** Hands a person's answer to the task that waits for it. */
export function answer(checkpoint: Checkpoint, key: string, name: string, value: Json): Checkpoint {
  const tasks = checkpoint.tasks.map((task) => {
    if (taskKey(task) !== key) return task;
    const open = task.open?.filter((other) => other !== name);
    return { ...task, open, parked: false, answers: { ...task.answers, [name]: value } };
  });
  return { ...checkpoint, tasks, stretch: 0 };
}

/** Passes answered reviews on without running any executor, so that an answer needs no commit but its own. */
export function passAnswers(graph: Graph, checkpoint: Checkpoint): Transition {
  return new Routing(graph, checkpoint).finish();
}

function applyOutcome(graph: Graph, routing: Routing, task: Task, outcome: Outcome): void {
  const stillAsked = new Set(outcome.kind === "suspended" ? outcome.requests.map(({ name }) => name) : []);
  for (const name of task.open ?? []) if (!stillAsked.has(name)) routing.withdrawn.push({ task: taskKey(task), name });

  switch (outcome.kind) {
    case "done":
      Object.assign(routing.next.state, outcome.writes);
      for (const value of outcome.outputs) routing.output(task.node, value);
      for (const [send, item] of itemised(outcome.sends, task.item))
        routing.send(task, send, { revises: task.revises, item, forks: task.forks });
      break;
    case "suspended":
      park(routing, task, outcome.requests);
      break;
    case "rejected":
      routing.next.rejected = outcome.reason;
      break;
    case "missing": {
      const join = excusingJoin(graph, task.node, outcome.status);
      if (!join) throw changedCode(graph, `no join goes on without "${task.node}" any more`, task.node);
      const branch = { source: join.source, status: outcome.status, error: outcome.error };
      routing.next.arrivals.push({ to: join.to, branch, revises: task.revises, item: task.item, forks: task.forks });
    }
  }
}

/** Where a step sends several messages the same way, each is an item of its own. */
function itemised(sends: Send[], parent: string | undefined): [Send, string | undefined][] {
  const counts = new Map<string | undefined, number>();
  const numbered = sends.map((send) => {
    counts.set(send.to, (counts.get(send.to) ?? 0) + 1);
    return { send, index: (counts.get(send.to) as number) - 1 };
  });
  return numbered.map(({ send, index }) => [send, counts.get(send.to) === 1 ? parent : `${parent ?? ""}${index}/`]);
}

function park(routing: Routing, task: Task, requests: TaskRequest[]): void {
  // An answer can arrive while the task runs; it then runs again at once.
  const unanswered = requests.filter(({ name }) => task.answers?.[name] === undefined);
  const alreadyOpen = new Set(task.open);
  for (const request of unanswered) {
    if (!alreadyOpen.has(request.name)) routing.opened.push({ ...request, task: taskKey(task) });
  }
  routing.next.tasks.push({
    ...task,
    open: unanswered.map(({ name }) => name),
    parked: unanswered.length === requests.length,
  });
}

function refuseTwoWriters(outcomes: ReadonlyMap<string, Outcome>): void {
  const writers = new Map<string, string>();
  for (const [task, outcome] of outcomes) {
    for (const key of Object.keys(outcome.kind === "done" ? outcome.writes : {})) {
      const other = writers.get(key);
      writers.set(key, task);
      if (other === undefined) continue;
      const name = key.slice(key.indexOf(":") + 1);
      const fault = new GraphFault(
        "state-conflict",
        `${other} and ${task} both wrote the state "${name}" in one superstep.`,
      );
      fault.blamed.push(other, task);
      throw fault;
    }
  }
}

function refuseStuckJoin(graph: Graph, { tasks, arrivals }: Checkpoint): void {
  const to = arrivals[0]?.to;
  if (tasks.length > 0 || to === undefined) return;
  const join = graph.joins.get(to);
  if (!join) throw changedCode(graph, `it no longer has a join into "${to}"`, to);
  const arrived = new Set(arrivals.filter((arrival) => arrival.to === to).map(({ branch }) => branch.source));
  const absent = join.sources.filter((source) => !arrived.has(source));
  throw new GraphFault(
    "join-stuck",
    `The join into "${to}" can never fill: ${absent.length > 0 ? `nothing will come from ${absent.join(", ")}.` : UNRELATED}`,
    to,
  );
}

function feeds(graph: Graph, from: string, to: string | undefined): boolean {
  return graph.edges.get(from)?.some((edge) => edge.to.includes(to ?? "")) ?? false;
}

function blaming<T>(culprits: (node: string | undefined) => string[], work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof GraphFault) error.blamed.push(...culprits(error.node));
    throw error;
  }
}
