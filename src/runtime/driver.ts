import { Damaged } from "../store/database.js";
import { hasEnded, type Run, type Stall } from "../store/runs.js";
import type { RunInfo } from "../workflow/context.js";
import { CountersignError, messageOf } from "../workflow/errors.js";
import { GraphFault } from "../workflow/fault.js";
import { apply } from "../workflow/superstep.js";
import { advance } from "./advance.js";
import type { Core } from "./core.js";
import type { Effects } from "./effects.js";
import { Meter } from "./meter.js";
import { runNested } from "./nested.js";
import { Notebook } from "./notebook.js";
import type { Scope } from "./scope.js";
import { discardNotes, keepBlameless, runTasks, TaskFailure } from "./tasks.js";
import { Workers } from "./workers.js";

const RUNS_AT_ONCE = 500;
const RETRY_SAVE_AFTER = 5000;

/** Takes runs from superstep to superstep until they wait, stall or end. */
export class Driver {
  readonly #core: Core;
  readonly #effects: Effects;
  readonly #workers = new Workers(RUNS_AT_ONCE, (id) => this.#drive(id));
  readonly #controls = new Map<string, AbortController>();
  readonly #closing = new AbortController();
  /** Runs whose stall could not be written either. */
  readonly unsaved = new Map<string, Stall>();

  constructor(core: Core, effects: Effects) {
    this.#core = core;
    this.#effects = effects;
  }

  wake(id: string): void {
    this.#workers.kick(id);
  }

  /** A run that is being driven needs no second look. */
  wakeIfIdle(id: string): void {
    if (!this.#workers.has(id)) this.wake(id);
  }

  abort(id: string): void {
    this.#controls.get(id)?.abort(new CountersignError("ended", "The run has ended."));
  }

  get underWay(): Promise<void>[] {
    return this.#workers.underWay;
  }

  /** Begins no more supersteps. Resolves when those under way have been committed. */
  stop(): Promise<void> {
    this.#closing.abort();
    return this.#workers.stop();
  }

  abortAll(): void {
    for (const control of this.#controls.values())
      control.abort(new CountersignError("closed", "The runtime is closing."));
  }

  async #drive(id: string): Promise<void> {
    const control = new AbortController();
    this.#controls.set(id, control);
    this.unsaved.delete(id);
    try {
      await this.#core.ledger.hold(id, async () => {
        while (!this.#closing.signal.aborted && (await this.#superstep(id, control.signal)));
      });
    } catch (error) {
      if (this.#closing.signal.aborted) return;
      const stall = this.#diagnose(error).stall;
      this.unsaved.set(id, stall);
      this.#core.log.error({ run: id, err: error }, "A run could not be saved; it will be tried again");
      this.#core.events.emit(id, { type: "run.stalled", stall });
    } finally {
      this.#controls.delete(id);
    }
  }

  /** Returns whether there may be more to do. */
  async #superstep(id: string, signal: AbortSignal): Promise<boolean> {
    const core = this.#core;
    let meter: Meter | undefined;
    try {
      const due = await core.ledger.change(id, async (change) => {
        const { run, store } = change;
        const retries = run.status === "stalled" && run.wakeAt !== undefined && run.wakeAt <= change.now;
        if (run.status !== "running" && !retries) return undefined;
        return { run, store, checkpoint: await change.checkpoint() };
      });
      if (!due) return false;
      const { run, store, checkpoint } = due;
      const graph = core.graphs.get(run.workflow);
      if (!graph) {
        throw new GraphFault(
          "changed-code",
          `The workflow "${run.workflow}" is not installed. The run goes on once it is back.`,
        );
      }

      meter = new Meter(run, graph.limits, core.options.prices);
      const notebook = await Notebook.open(store);
      const closing = this.#closing.signal;
      const scope: Scope = {
        core,
        run: runInfo(core, run),
        store,
        notebook,
        meter,
        effects: this.#effects,
        signal,
        closing,
        prefix: "",
      };
      core.events.emit(id, { type: "superstep.started", step: run.step });
      const outcomes = await runTasks(scope, graph, checkpoint, runNested);

      let discards: ReturnType<typeof discardNotes> | undefined;
      return await core.ledger
        .change(id, async (change) => {
          if (hasEnded(change.run.status)) return false;
          // Answers may have come in meanwhile, so the outcomes apply to the newest checkpoint.
          const latest = await change.checkpoint();
          const transition = apply(graph, latest, outcomes);
          discards ??= discardNotes(scope, outcomes);
          change.write(discards);
          scope.meter.record(change);
          change.events.push({ type: "superstep.ended", step: run.step });
          await advance(core, change, transition, latest.outputs.length);
          return change.run.status === "running";
        })
        .catch(async (error) => {
          await keepBlameless(scope, outcomes, error);
          throw error;
        });
    } catch (error) {
      if (signal.aborted || (this.#closing.signal.aborted && !(error instanceof CountersignError))) return false;
      await this.#stall(id, error, meter);
      return false;
    }
  }

  async #stall(id: string, error: unknown, meter: Meter | undefined): Promise<void> {
    const { stall, wakeAt } = this.#diagnose(error);
    await this.#core.ledger.change(id, (change) => {
      if (hasEnded(change.run.status)) return;
      meter?.record(change);
      change.stall(stall, wakeAt);
    });
    // Messages can quote drafts, so the log gets only where it happened.
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const frames =
      cause instanceof Error
        ? cause.stack?.split("\n").filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line))
        : undefined;
    this.#core.log.warn(
      { run: id, cause: stall.cause, node: stall.node, at: frames?.[0]?.trim() },
      "A run has stalled",
    );
  }

  #diagnose(error: unknown): { stall: Stall; wakeAt?: number } {
    if (error instanceof TaskFailure) {
      const { code: cause, message, node, effect, retryAt } = error;
      return { stall: { cause, message, node, ...(effect && { effect }) }, wakeAt: retryAt };
    }
    if (error instanceof GraphFault) return { stall: { cause: error.code, message: error.message, node: error.node } };
    if (error instanceof Damaged) return { stall: { cause: error.code, message: error.message } };
    const message = `The run could not be saved (${messageOf(error)}). It goes on once the database works again.`;
    return { stall: { cause: "storage", message }, wakeAt: this.#core.clock.now() + RETRY_SAVE_AFTER };
  }
}

function runInfo({ options }: Core, { id, workflow, requester, origin }: Run): RunInfo {
  const destination = options.settings?.[workflow]?.publish?.channel ?? origin?.channel;
  return Object.freeze({ id, workflow, requester, destination, rehearsal: options.rehearsal ?? false });
}
