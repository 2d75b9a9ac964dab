import { Readable } from "node:stream";
import type { HumanReviewRequest } from "../review/request.js";
import type { RunStatus, Stall } from "../store/runs.js";
import type { Telling } from "../workflow/context.js";
import type { Json } from "../workflow/json.js";
import type { View } from "../workflow/request.js";

export type RunEventBody =
  | { type: "run.started" | "run.waiting" }
  | { type: "run.stalled"; stall: Stall }
  | { type: "run.ended"; status: RunStatus }
  | { type: "superstep.started" | "superstep.ended"; step: number }
  | { type: "executor.started" | "executor.ended"; node: string; attempt: number }
  | { type: "executor.failed"; node: string; attempt: number; error: string }
  | { type: "text"; node: string; agent: string; text: string }
  | { type: "request"; request: HumanReviewRequest }
  | { type: "caller.asked"; view: View }
  | { type: "response"; request: string; decision: string; by: string }
  | { type: "deadline"; event: "reminder" | "escalation" | "expiry"; request: string }
  | { type: "progress"; node: string; text: string }
  | ({ type: "message" } & Telling)
  | { type: "output"; value: Json };

export type RunEvent = RunEventBody & { run: string };

/** Is called with `undefined` when the runtime closes. */
type Listener = (event: RunEventBody | undefined, run: string) => void;

export function settles({ type }: RunEventBody): boolean {
  return type === "run.waiting" || type === "run.stalled" || type === "run.ended";
}

/** Tells listeners what runs are doing. A run that nobody listens to costs nothing here. */
export class Events {
  readonly #listeners = new Map<string | undefined, Set<Listener>>();

  /** Is given the events that belong to no commit, for other replicas. */
  onLive: ((run: string, event: RunEventBody) => void) | undefined;

  /** The runs that have listeners of their own. */
  get followed(): string[] {
    return [...this.#listeners.keys()].filter((run) => run !== undefined);
  }

  /** For an event that belongs to no commit. */
  emit(run: string, event: RunEventBody): void {
    this.onLive?.(run, event);
    this.deliver(run, event);
  }

  /** Tells the listeners in this process alone. */
  deliver(run: string, event: RunEventBody): void {
    for (const key of [run, undefined]) {
      for (const listener of this.#listeners.get(key) ?? []) listener(event, run);
    }
  }

  /** Listens to one run, or with no id to all. Returns the way to stop. */
  listen(run: string | undefined, listener: Listener): () => void {
    const listeners = this.#listeners.get(run) ?? new Set();
    this.#listeners.set(run, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(run);
    };
  }

  /** Events from now on, up to and including the first for which `isLast` holds. */
  stream(run: string | undefined, isLast: (event: RunEventBody) => boolean): Readable & AsyncIterable<RunEvent> {
    const stream = new Readable({ objectMode: true, read() {} });
    const stop = this.listen(run, (event, id) => {
      // A copy, since the original shares its values with the run. Text, which comes by the token, has none to share.
      if (event) stream.push({ ...(event.type === "text" ? event : structuredClone(event)), run: id });
      if (event && !isLast(event)) return;
      stop();
      stream.push(null);
    });
    return stream.once("close", stop);
  }

  close(): void {
    for (const listeners of this.#listeners.values()) for (const listener of listeners) listener(undefined, "");
  }
}
