import type { Link } from "@opentelemetry/api";
import { z } from "zod";
import { checkArgument, checkOptions, Text } from "../../workflow/arguments.js";
import { type Outcome, type Send, stateKey, type Task, taskKey } from "../../workflow/checkpoint.js";
import type { Askable, Context, Host, Publication, Receipt, StateBag, Telling } from "../../workflow/context.js";
import { Rejection, StepError, Suspension } from "../../workflow/errors.js";
import type { ExecutorNode } from "../../workflow/graph.js";
import { type Json, type JsonObject, storable } from "../../workflow/json.js";
import { parseValue } from "../../workflow/values.js";
import { type AttemptState, createHost, type RunGraph } from "./host.js";
import type { Scope } from "./scope.js";
import { StepTimer } from "./step-timer.js";
import { Trail } from "./trail.js";

const Recipient = Text.optional();
const Audience = z.enum(["thread", "requester"]).optional();

export interface Work {
  task: Task;
  node: ExecutorNode;
  /** As of the start of the superstep. */
  state: JsonObject;
  /** For a join: the spans of its branches. */
  links?: Link[];
}

/** Runs an executor once. What it sends, outputs and writes exists only in the outcome, so a failure leaves nothing. */
export async function attempt(scope: Scope, work: Work, runGraph: RunGraph): Promise<Outcome> {
  const { task, node } = work;
  const path = scope.prefix + taskKey(task);
  const notes = scope.notebook.of(path);
  const control = new AbortController();
  let stop: (reason: unknown) => void;
  const stopped = new Promise<never>((_, reject) => {
    stop = reject;
  });
  const expire = (): void =>
    stop(new StepError("timeout", `"${node.id}" took longer than its timeout of ${node.timeoutMs / 1000} s.`));
  const timer = new StepTimer(scope.core.clock, node.timeoutMs, expire, scope.outerTimer);
  const state: AttemptState = {
    scope,
    task,
    path,
    control,
    timer,
    runGraph,
    notes,
    trail: new Trail(path, notes, task.answers),
    fatal: [],
    requests: new Map(),
    calls: new Set(),
  };

  const onAbort = (): void => stop(scope.signal.reason);
  scope.signal.addEventListener("abort", onAbort);
  try {
    return await Promise.race([execute(state, work), stopped]);
  } catch (error) {
    // Whatever the failed attempt left running must not go on to call models or begin effects.
    control.abort(error);
    throw error;
  } finally {
    timer.stop();
    state.hideActivity?.();
    scope.signal.removeEventListener("abort", onAbort);
  }
}

async function execute(state: AttemptState, work: Work): Promise<Outcome> {
  const { task, node } = work;
  const done = {
    kind: "done" as const,
    sends: [] as Send[],
    outputs: [] as Json[],
    writes: {} as JsonObject,
    told: [] as Telling[],
  };
  let outcome: Outcome = done;
  try {
    const returned = await node.run(storable(task.input), createContext(createHost(state), state, work, done));
    if (returned !== undefined) done.sends.push({ message: storable(returned, `What "${node.id}" returned`) });
  } catch (error) {
    if (error instanceof Rejection) outcome = { kind: "rejected", reason: error.message };
    else if (!(error instanceof Suspension) && state.requests.size === 0) throw state.fatal[0] ?? error;
  }
  while (state.calls.size > 0) await Promise.allSettled(state.calls);
  if (state.fatal.length > 0) throw state.fatal[0];
  // An executor that caught the suspension and carried on has no answer, so what it did after that does not count.
  if (state.requests.size === 0 && outcome.kind === "done") state.trail.refuseToSkipRejection();
  if (state.requests.size === 0 || outcome.kind === "rejected") return outcome;
  state.trail.awaitAnswers(state.requests.keys());
  await state.notes.save();
  return { kind: "suspended", requests: [...state.requests.values()] };
}

function createContext(
  host: Host,
  attemptState: AttemptState,
  { node, state }: Work,
  done: Outcome & { kind: "done" },
): Context<unknown> {
  const { scope } = attemptState;
  const bag = (owner: string): StateBag => ({
    get<T>(name: string): T | undefined {
      const key = stateKey(name, owner);
      const value = key in done.writes ? done.writes[key] : attemptState.trail.read(key, state[key]);
      return value === undefined ? undefined : (storable(value) as T);
    },
    set(name, value): void {
      done.writes[stateKey(name, owner)] = storable(value, `The state "${name}"`);
    },
  });

  return {
    run: host.run,
    ...scope.office,
    signal: host.signal,
    ask: host.ask,
    remember: host.remember,
    once: host.once,
    state: { own: bag(node.id), ...bag("") },
    send(message, options) {
      if (options) checkOptions("ctx.send()", options, { to: Recipient });
      const what = `The message that "${node.id}" sent`;
      const value = storable(message, what);
      // Only checked: the target's schema is the one that parses it.
      if (node.sends) parseValue(node.sends, value, what, node.id);
      done.sends.push({ message: value, to: options?.to });
    },
    output(value) {
      done.outputs.push(storable(value, `The output of "${node.id}"`));
    },
    progress(text) {
      if (host.signal.aborted) return;
      scope.core.events.emit(host.run.id, { type: "progress", node: node.id, text });
      attemptState.hideActivity?.();
      attemptState.hideActivity = scope.showActivity(text);
    },
    tell(text, options = {}) {
      checkArgument("ctx.tell()", "text", text, Text);
      checkOptions("ctx.tell()", options, { to: Audience });
      done.told.push({ text, to: options.to ?? "thread" });
    },
    // As an ask, it is named by its content: a retry in another order posts each text once.
    async publish(publication) {
      checkArgument("ctx.publish()", "body", publication.body, Text);
      return host.ask(publishing(scope, publication), { channel: publication.channel, body: publication.body });
    },
  };
}

function publishing({ core }: Scope, publication: Publication): Askable<unknown, Receipt> {
  return {
    name: "publish",
    async "~ask"(_, host) {
      const { publisher } = core.options;
      if (!publisher)
        throw new StepError("no-publisher", "This runtime has no publisher, so there is nowhere to publish to.");
      // The publisher looks for its own earlier posts, so calling it again is the look-up.
      return host.once("post", (key) => publisher.publish(host.run.id, key, publication, host.signal), {
        lookup: () => undefined,
      });
    },
  };
}
