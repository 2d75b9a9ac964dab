import {
  type Checkpoint,
  type Lineage,
  REVIEW,
  type Route,
  type Send,
  type Task,
  type Transition,
  taskKey,
} from "./checkpoint.js";
import { messageOf } from "./errors.js";
import { GraphFault } from "./fault.js";
import { asRevised, forksOf, forkTo, isFork, isOutdated } from "./forks.js";
import { type Edge, type Graph, type Node, outlet, type ReviewNode, type ReviewPort } from "./graph.js";
import { fullRounds } from "./joins.js";
import { type Json, storable } from "./json.js";
import { admit, changedCode, nodeFor, parseValue } from "./values.js";

/** Builds the next checkpoint by moving messages along edges. The checkpoint it starts from is left as it was. */
export class Routing {
  readonly next: Checkpoint;
  readonly opened: Transition["opened"] = [];
  readonly withdrawn: Transition["withdrawn"] = [];
  readonly #routes = new Map<string, Route>();
  readonly #graph: Graph;

  constructor(graph: Graph, { tasks, arrivals, state, visits, outputs, rounds, stretch }: Checkpoint) {
    this.#graph = graph;
    this.next = {
      tasks: [...tasks],
      arrivals: [...arrivals],
      state: { ...state },
      visits: { ...visits },
      outputs: [...outputs],
      rounds: rounds && { ...rounds },
      stretch,
    };
  }

  deliver(nodeId: string, message: Json, lineage: Lineage = {}): void {
    const node = this.#graph.nodes.get(nodeId);
    if (!node) throw changedCode(this.#graph, `it no longer has the node "${nodeId}"`, nodeId);
    this.next.tasks.push(this.#newTask(node, message, lineage));
  }

  send(sender: Task, { message, to }: Send, lineage: Lineage, port?: ReviewPort): void {
    const from = outlet(sender.node, port);
    const edges = this.#graph.edges.get(from) ?? [];
    if (to !== undefined && !edges.some((edge) => edge.to.includes(to))) {
      throw new GraphFault("bad-message", `"${from}" sent a message to "${to}", but no edge leads there.`, from);
    }
    if (edges.length === 0) this.output(from, message);
    const { revises, item } = lineage;
    const parts = isFork(this.#graph, sender.node, edges);
    for (const edge of edges) {
      for (const target of choose(edge, message)) {
        if (to !== undefined && target !== to) continue;
        this.#noteRoute(sender, target, port);
        const forks = parts ? forkTo(this.next, sender, target, lineage) : lineage.forks;
        if (edge.kind !== "fan-in") this.deliver(target, message, { revises, item, forks });
        else
          this.next.arrivals.push({
            to: target,
            branch: { source: from, status: "done", value: message },
            revises,
            item,
            forks,
          });
      }
    }
  }

  output(from: string, value: Json): void {
    const schema = this.#graph.output;
    this.next.outputs.push(schema ? parseValue(schema, value, `The output of "${from}"`, from) : value);
  }

  /** Does all that takes no executor: fires full joins, opens reviews and passes their answers on. */
  finish(): Transition {
    while (this.next.rejected === undefined && (this.#advanceReviews() || this.#fireJoins()));
    if (this.next.rejected !== undefined) {
      return { checkpoint: { ...this.next, tasks: [], arrivals: [] }, opened: [], withdrawn: [], routes: this.#routes };
    }
    return { checkpoint: this.next, opened: this.opened, withdrawn: this.withdrawn, routes: this.#routes };
  }

  #noteRoute(sender: Task, target: string, port?: ReviewPort): void {
    const route = this.#routes.get(taskKey(sender)) ?? { to: [], port };
    // A step that sends many messages one way has taken one edge.
    if (route.to.at(-1) !== target) route.to.push(target);
    this.#routes.set(taskKey(sender), route);
  }

  #fireJoins(): boolean {
    if (this.next.rounds) this.next.arrivals = this.next.arrivals.filter((arrival) => !isOutdated(this.next, arrival));
    for (const to of new Set(this.next.arrivals.map((arrival) => arrival.to))) {
      const join = this.#graph.joins.get(to);
      const rounds = join ? fullRounds(this.#graph, join, this.next) : [];
      if (rounds.length === 0) continue;
      const used = new Set(rounds.flatMap(({ arrivals }) => arrivals));
      this.next.arrivals = this.next.arrivals.filter((arrival) => !used.has(arrival));
      for (const { item, arrivals } of rounds) {
        const revises = [...new Set(arrivals.flatMap((arrival) => arrival.revises ?? []))];
        this.deliver(
          to,
          arrivals.map(({ branch }) => branch),
          { revises, item, forks: forksOf(arrivals) },
        );
      }
      return true;
    }
    return false;
  }

  #advanceReviews(): boolean {
    const due = new Set(this.next.tasks.filter((task) => isDueReview(this.#graph, task)));
    if (due.size === 0) return false;
    this.next.tasks = this.next.tasks.filter((task) => !due.has(task));
    for (const task of due) {
      const node = this.#graph.nodes.get(task.node) as ReviewNode;
      const answer = task.answers?.[REVIEW];
      if (answer === undefined) this.#openReview(node, task);
      else this.#passAnswerOn(node, task, answer);
    }
    return true;
  }

  #openReview(node: ReviewNode, task: Task, problem?: string): void {
    const revisable = this.#graph.edges.has(outlet(node.id, "revised"));
    try {
      // Parsing an edited subject would transform the rest of it a second time.
      const request = node.request(storable(task.input), { revisable, editable: task.sent === undefined });
      if (problem)
        request.view.fields = [...(request.view.fields ?? []), { label: "An edit was not applied", value: problem }];
      this.opened.push({ task: taskKey(task), name: REVIEW, series: seriesOf(task), request, problem });
    } catch (cause) {
      throw new GraphFault("bad-message", `"${node.id}" could not show its subject: ${messageOf(cause)}`, node.id, {
        cause,
      });
    }
    this.next.tasks.push({ ...task, open: [REVIEW], parked: true });
  }

  #passAnswerOn(node: ReviewNode, task: Task, answer: Json): void {
    nodeFor(this.#graph, task);
    const outcome = node.outcomeOf(answer);
    if ("edited" in outcome) {
      this.#reopenEdited(node, task, outcome.edited);
      return;
    }
    const { port } = outcome;
    if (!this.#graph.edges.has(outlet(node.id, port))) {
      if (port === "revised") throw changedCode(this.#graph, `nothing takes revisions from "${node.id}"`, node.id);
      if (port === "rejected") {
        this.next.rejected = (answer as { feedback: string }).feedback;
        return;
      }
    }
    const series = seriesOf(task);
    const others = task.revises?.filter((other) => other !== series) ?? [];
    const [revises, forks] = port === "revised" ? [[...others, series], asRevised(task.forks)] : [others, task.forks];
    this.send(task, { message: answer }, { item: task.item, revises, forks }, port);
  }

  #reopenEdited(node: ReviewNode, task: Task, text: string): void {
    const lineage = {
      item: task.item,
      forks: task.forks,
      revises: [...new Set([...(task.revises ?? []), seriesOf(task)])],
    };
    try {
      if (!node.applyEdit) throw new Error("This review does not take edits any more.");
      this.#openReview(node, this.#newTask(node, storable(node.applyEdit(task.input, text)), lineage));
    } catch (error) {
      this.#openReview(node, this.#newTask(node, task.input, lineage), messageOf(error));
    }
  }

  #newTask(node: Node, message: Json, { revises, item, forks }: Lineage): Task {
    const { visits } = this.next;
    const admitted = admit(node, message);
    const visit = ((Object.hasOwn(visits, node.id) && visits[node.id]) || 0) + 1;
    visits[node.id] = visit;
    return {
      node: node.id,
      visit,
      ...admitted,
      revises: revises?.length ? revises : undefined,
      item: item || undefined,
      forks: forks?.length ? forks : undefined,
      open: undefined,
      parked: undefined,
      answers: undefined,
    };
  }
}

function isDueReview(graph: Graph, task: Task): boolean {
  return !task.parked && graph.nodes.get(task.node)?.kind === "review";
}

/** A series is named after the task that opened its first version. */
function seriesOf(task: Task): string {
  return task.revises?.find((series) => series.startsWith(`${task.node}#`)) ?? taskKey(task);
}

function choose(edge: Edge, message: Json): readonly string[] {
  try {
    return edge.choose ? edge.choose(storable(message)) : edge.to;
  } catch (cause) {
    const problem = `The condition after "${edge.from}" failed, so no branch was taken: ${messageOf(cause)}`;
    throw new GraphFault("condition-failed", problem, edge.from, { cause });
  }
}
