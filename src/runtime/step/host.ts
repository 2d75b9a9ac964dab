import { findEffect } from "../../store/effects.js";
import type { Task } from "../../workflow/checkpoint.js";
import { type Askable, checkAsk, checkOnce, type Host, type OnceOptions } from "../../workflow/context.js";
import { CountersignError, Interruption, Suspension } from "../../workflow/errors.js";
import type { Graph } from "../../workflow/graph.js";
import { digestOf, type Json, storable } from "../../workflow/json.js";
import type { TaskRequest } from "../../workflow/request.js";
import { EFFECT_UNKNOWN } from "../effects.js";
import { DAILY_TOKENS } from "../limits/daily-budget.js";
import { callInStep } from "../limits/model-access.js";
import { logStep } from "./history.js";
import type { TaskNotes } from "./notebook.js";
import type { Scope } from "./scope.js";
import type { StepTimer } from "./step-timer.js";
import type { Memo, Trail } from "./trail.js";

export type RunGraph = (state: AttemptState, call: GraphCall) => Promise<Json[]>;

export interface GraphCall {
  name: string;
  graph: Graph;
  input: unknown;
  beforeEffect(): Promise<void>;
}

/** What the hosts of one attempt share. */
export interface AttemptState {
  scope: Scope;
  task: Task;
  path: string;
  control: AbortController;
  timer: StepTimer;
  runGraph: RunGraph;
  notes: TaskNotes;
  trail: Trail;
  /** Errors that decide the attempt even if the executor catches them, or never awaits them. */
  fatal: unknown[];
  /** Requests that have no answer yet, by name. */
  requests: Map<string, TaskRequest>;
  /** Calls off the showing of what the attempt is doing. */
  hideActivity?: () => void;
  /** The attempt is not over until these are. */
  calls: Set<Promise<unknown>>;
}

/** `within` are the asks that this host works for, outermost first. */
export function createHost(state: AttemptState, prefix = "", within: readonly string[] = []): Host {
  const { scope, task, notes, trail, control } = state;
  const asked = new Map<string, number>();
  // Code that caught a suspension has no answer. It may replay what it did before, but must begin nothing new.
  let suspended = false;

  function claim(kind: string, name: string): string {
    control.signal.throwIfAborted();
    return trail.claim(kind, prefix + name, name);
  }

  async function beforeEffect(): Promise<void> {
    trail.pin(within);
    await Promise.all([notes.save(), scope.beforeEffect?.()]);
  }

  function track<T>(work: () => Promise<T>): Promise<T> {
    const call = work();
    const over: Promise<unknown> = call.then(
      () => state.calls.delete(over),
      (error) => {
        suspended ||= error instanceof Suspension;
        if (isFatal(error)) state.fatal.push(error);
        state.calls.delete(over);
      },
    );
    state.calls.add(over);
    return call;
  }

  return {
    run: scope.run,
    ...scope.office,
    services: scope.core.options,
    signal: control.signal,
    within: (name) => createHost(state, `${prefix}${name}/`, within),
    withModel: (call) => callInStep(scope, state.timer, control.signal, call),
    spend: (use) => scope.meter.spend(use),
    logCall(startedAt, call, error) {
      const at = startedAt.getTime();
      logStep(scope, scope.outermost ?? notes, { at, ms: scope.core.clock.now() - at, call, error });
    },
    emitText: (agent, text) => scope.core.events.emit(scope.run.id, { type: "text", node: task.node, agent, text }),
    runGraph: (graph, input) =>
      track(async () => state.runGraph(state, { name: claim("graph", graph.name), graph, input, beforeEffect })),

    ask: <In, Out>(askable: Askable<In, Out>, input: In) =>
      track(async () => {
        checkAsk(askable);
        // Named by content, not by order: concurrent asks can come in another order when the step runs again.
        const family = `${prefix}${askable.name}.`;
        const content = family + digestOf(storable(input ?? null, `What was asked of "${askable.name}"`)).slice(0, 12);
        asked.set(content, (asked.get(content) ?? 0) + 1);
        const name = `${content}.${asked.get(content)}`;
        control.signal.throwIfAborted();
        if (suspended && !trail.wasAsked(name)) throw new Suspension();
        await trail.enterAsk(name, family, askable.name);
        return askable["~ask"](input, createHost(state, `${name}/`, [...within, name]));
      }),

    remember: <T>(label: string, compute: () => T | Promise<T>) =>
      track(async () => {
        const name = claim("result", label);
        let memo = notes.get<Memo>(name);
        if (!memo) {
          if (suspended) throw new Suspension();
          // Saved only when more work follows, so a step with one model call needs no extra commit.
          await notes.save();
          const value = await compute();
          control.signal.throwIfAborted();
          memo = { ...(value === undefined ? {} : { value: storable(value, `The result "${label}"`) }), pinned: false };
          notes.set(name, memo);
        }
        trail.used(name, memo);
        return (memo.value === undefined ? undefined : storable(memo.value)) as T;
      }),

    once: <T>(name: string, perform: (key: string) => T | Promise<T>, options: OnceOptions<T> = {}) =>
      track(async () => {
        checkOnce(name, perform, options);
        const { lookup } = options;
        claim("effect", name);
        const path = `${state.path}/${prefix}${name}`;
        if (suspended && (await findEffect(scope.store, path))?.status !== "done") throw new Suspension();
        // An effect from before the question is only being replayed.
        if (trail.skipsRejection && !(await findEffect(scope.store, path))) trail.refuseToSkipRejection();
        await beforeEffect();
        return (await scope.core.effects.once(scope.store, { path, perform, lookup, signal: control.signal })) as T;
      }),

    request(request) {
      // The digest is part of the name, so an answer can never be taken for one to other content.
      const name = claim("request", digestOf(request.subject).slice(0, 32));
      trail.pin();
      const answer = task.answers?.[name];
      if (answer !== undefined) return storable(answer);
      state.requests.set(name, { name, series: `${task.node}#${task.visit}/${name}`, request });
      suspended = true;
      throw new Suspension();
    },
  };
}

function isFatal(error: unknown): boolean {
  return (
    error instanceof Interruption ||
    (error instanceof CountersignError && [EFFECT_UNKNOWN, DAILY_TOKENS, "changed-code"].includes(error.code))
  );
}
