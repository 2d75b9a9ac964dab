import type { Task } from "../workflow/checkpoint.js";
import type { Askable, Host, OnceOptions } from "../workflow/context.js";
import { CountersignError, Suspension } from "../workflow/errors.js";
import type { Graph } from "../workflow/graph.js";
import { digestOf, type Json, storable } from "../workflow/json.js";
import type { TaskRequest } from "../workflow/request.js";
import type { TaskNotes } from "./notebook.js";
import type { Scope } from "./scope.js";

export type RunGraph = (state: AttemptState, name: string, graph: Graph, input: unknown) => Promise<Json[]>;

/** What the hosts of one attempt share. */
export interface AttemptState {
  scope: Scope;
  task: Task;
  path: string;
  control: AbortController;
  runGraph: RunGraph;
  notes: TaskNotes;
  /** Names used so far. */
  names: Set<string>;
  /** Remembered results used since the last effect or request. */
  unpinned: string[];
  /** Requests that have no answer yet, by name. */
  requests: Map<string, TaskRequest>;
  /** Calls off the showing of what the attempt is doing. */
  hideActivity?: () => void;
  /** The attempt is not over until these are. */
  calls: Set<Promise<unknown>>;
}

type Memo = { value?: Json; pinned: boolean };

/** Once people or the outside world have seen what a result led to, no later attempt may replace it. */
export function pin(state: AttemptState): void {
  for (const name of state.unpinned.splice(0)) state.notes.set(name, { ...state.notes.get<Memo>(name), pinned: true });
}

export function createHost(state: AttemptState, prefix = ""): Host {
  const { scope, task, notes, control } = state;
  const asked = new Map<string, number>();
  let suspended = false;

  function claim(kind: string, name: string): string {
    control.signal.throwIfAborted();
    // Code that caught the suspension has no answer, and must not act as if it had.
    if (suspended) throw new Suspension();
    const claimed = `${kind}:${prefix}${name}`;
    if (state.names.has(claimed)) {
      throw new CountersignError(
        "name-reused",
        `"${task.node}" used the name "${name}" for two ${kind}s. Each needs its own.`,
      );
    }
    state.names.add(claimed);
    return claimed;
  }

  function track<T>(work: () => Promise<T>): Promise<T> {
    const call = work();
    const over: Promise<unknown> = call.then(
      () => state.calls.delete(over),
      (error) => {
        suspended ||= error instanceof Suspension;
        state.calls.delete(over);
      },
    );
    state.calls.add(over);
    return call;
  }

  return {
    ...scope.office,
    run: scope.run,
    services: scope.core.options,
    get signal() {
      return control.signal;
    },
    within: (name) => createHost(state, `${prefix}${name}/`),
    checkBudget: () => scope.meter.check(),
    spend: (use) => scope.meter.spend(use),
    emitText: (agent, text) => scope.core.events.emit(scope.run.id, { type: "text", node: task.node, agent, text }),
    runGraph: (graph, input) => track(async () => state.runGraph(state, claim("graph", graph.name), graph, input)),

    ask: <In, Out>(askable: Askable<In, Out>, input: In) =>
      track(async () => {
        // Named by content, not by order: concurrent asks can come in another order when the step runs again.
        const content = `${askable.name}.${digestOf(storable(input ?? null, `What was asked of "${askable.name}"`)).slice(0, 12)}`;
        const count = (asked.get(content) ?? 0) + 1;
        asked.set(content, count);
        claim("ask", `${content}.${count}`);
        return askable["~ask"](input, createHost(state, `${prefix}${content}.${count}/`));
      }),

    remember: <T>(label: string, compute: () => T | Promise<T>) =>
      track(async () => {
        const name = claim("result", label);
        let memo = notes.get<Memo>(name);
        if (!memo) {
          // Saved only when more work follows, so a step with one model call needs no extra commit.
          await notes.save();
          const value = await compute();
          control.signal.throwIfAborted();
          memo = { ...(value === undefined ? {} : { value: storable(value, `The result "${label}"`) }), pinned: false };
          notes.set(name, memo);
        }
        if (!memo.pinned) state.unpinned.push(name);
        return (memo.value === undefined ? undefined : storable(memo.value)) as T;
      }),

    once: <T>(name: string, perform: (key: string) => T | Promise<T>, { lookup }: OnceOptions<T> = {}) =>
      track(async () => {
        claim("effect", name);
        pin(state);
        await notes.save();
        const call = { path: `${state.path}/${prefix}${name}`, perform, lookup, signal: control.signal };
        return (await scope.effects.once(scope.store, call)) as T;
      }),

    request(request) {
      // The digest is part of the name, so an answer can never be taken for one to other content.
      const name = claim("request", digestOf(request.subject).slice(0, 32));
      pin(state);
      const answer = task.answers?.[name];
      if (answer !== undefined) return storable(answer);
      state.requests.set(name, { name, series: `${task.node}#${task.visit}/${name}`, request });
      suspended = true;
      throw new Suspension();
    },
  };
}
