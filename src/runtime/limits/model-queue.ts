import pLimit, { type LimitFunction } from "p-limit";
import { Interruption } from "../../workflow/errors.js";

/** Fewer than the driver works on at once, which leaves room for runs that need no model. */
export const RUNS_IN_LINE = 400;

/** Unwinds a step for which the line has no room. It runs again when there is. */
export class SetAside extends Interruption {
  override name = "SetAside";
  override message = "This step is waiting for its turn with the model.";
}

/** Lets so many model calls be under way at once. A place is held for one call only, so nested agents cannot deadlock. */
export class ModelQueue {
  readonly #all: LimitFunction;
  /** Each run has a line of its own that feeds the common one, so a wide fan-out does not keep others waiting. */
  readonly #lines = new Map<string, LimitFunction>();
  /** These wait on disk. Oldest first. */
  readonly #aside = new Set<string>();

  constructor(atOnce: number) {
    this.#all = pLimit(atOnce);
  }

  /** Gives the run a line until it leaves. Throws `SetAside` if too many have one. */
  join(runId: string, { mayUnwind }: { mayUnwind: boolean }): void {
    if (this.#lines.has(runId)) return;
    if (mayUnwind && this.#lines.size >= RUNS_IN_LINE) {
      this.#aside.add(runId);
      throw new SetAside();
    }
    this.#lines.set(runId, pLimit(this.#all.concurrency));
  }

  /** The driver is done with the run for now. Returns a run that was set aside, if there is room for it. */
  leave(runId: string): string | undefined {
    this.#lines.delete(runId);
    const [next] = this.#aside;
    if (next === undefined || this.#lines.size >= RUNS_IN_LINE) return undefined;
    this.#aside.delete(next);
    return next;
  }

  isSetAside(runId: string): boolean {
    return this.#aside.has(runId);
  }

  inTurn<T>(call: () => Promise<T>, signal: AbortSignal, runId = ""): Promise<T> {
    const inCommonLine = (): Promise<T> =>
      this.#all(() => {
        signal.throwIfAborted();
        return call();
      });
    return this.#lines.get(runId)?.(inCommonLine) ?? inCommonLine();
  }
}
