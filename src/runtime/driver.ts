import { hasEnded, type Run } from "../store/runs.js";
import { inRun } from "../telemetry/context.js";
import type { RunInfo } from "../workflow/context.js";
import { CountersignError, Stopped } from "../workflow/errors.js";
import { GraphFault } from "../workflow/fault.js";
import { apply } from "../workflow/superstep.js";
import { showActivity } from "./activity.js";
import { advance } from "./advance.js";
import type { Core } from "./core.js";
import { diagnose, STORAGE, thrownAt } from "./diagnosis.js";
import type { Effects } from "./effects.js";
import { recordTasks } from "./history.js";
import { Meter } from "./meter.js";
import { SetAside } from "./model-queue.js";
import { runNested } from "./nested.js";
import { Notebook } from "./notebook.js";
import { officeFor } from "./office.js";
import type { Scope } from "./scope.js";
import { finishTasks, keepBlameless, runTasks } from "./tasks.js";
import { Workers } from "./workers.js";

const ENDED = new Stopped("ended", "The run has ended.");
const RUNS_AT_ONCE = 500;
const RETRY_SAVE_AFTER = 5000;
const LONGEST_SAVE_PAUSE = 10 * 60_000;

/** Takes runs from superstep to superstep until they wait, stall or end. */
export class Driver {
  readonly #core: Core;
  readonly #effects: Effects;
  readonly #workers = new Workers(RUNS_AT_ONCE, (id) => this.#drive(id));
  readonly #controls = new Map<string, AbortController>();
  readonly #closing = new AbortController();
  /** Runs whose stall could not be written either, and the error that says why. */
  readonly unsaved = new Map<string, unknown>();

  constructor(core: Core, effects: Effects) {
    this.#core = core;
    this.#effects = effects;
  }

  wake(id: string): void {
    this.#workers.kick(id);
  }

  /** A run that is being driven needs no second look. */
  wakeIfIdle(id: string): void {
    if (!this.#workers.has(id) && !this.#core.models.isSetAside(id)) this.wake(id);
  }

  abort(id: string): void {
    this.#controls.get(id)?.abort(ENDED);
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
    for (const control of this.#controls.values()) control.abort(new Stopped("closed", "The runtime is closing."));
  }

  async #drive(id: string): Promise<void> {
    const control = new AbortController();
    this.#controls.set(id, control);
    try {
      // No step runs until its result could be saved.
      if (this.unsaved.has(id)) await this.#stall(id, this.unsaved.get(id));
      this.unsaved.delete(id);
      await this.#core.ledger.hold(id, async () => {
        while (!this.#closing.signal.aborted && (await this.#superstep(id, control.signal)));
      });
    } catch (error) {
      if (this.#closing.signal.aborted) return;
      if (!this.unsaved.has(id))
        this.#core.log.error({ run: id, err: error }, "A run could not be saved; it will be tried again");
      this.unsaved.set(id, error);
      this.#core.events.emit(id, { type: "run.stalled", stall: diagnose(error).stall });
    } finally {
      this.#controls.delete(id);
      const next = this.#core.models.leave(id);
      if (next) this.wake(next);
    }
  }

  /** Returns whether there may be more to do. */
  async #superstep(id: string, signal: AbortSignal): Promise<boolean> {
    const core = this.#core;
    const tab = core.budget.openTab();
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

      meter = new Meter(run, graph.limits, tab, core.options.prices);
      const notebook = await Notebook.open(store);
      const closing = this.#closing.signal;
      const scope: Scope = {
        core,
        run: runInfo(core, run),
        shown: run.origin !== undefined,
        showActivity: (text) => showActivity(core, run, text),
        office: officeFor(core, run.workflow),
        store,
        notebook,
        meter,
        effects: this.#effects,
        signal,
        closing,
        prefix: "",
        step: run.step,
      };
      core.events.emit(id, { type: "superstep.started", step: run.step });
      const outcomes = await inRun(run, () => runTasks(scope, graph, checkpoint, runNested));

      const history = recordTasks(scope, outcomes);
      let finishing: ReturnType<typeof finishTasks> | undefined;
      return await core.ledger
        .change(id, async (change) => {
          if (hasEnded(change.run.status)) return false;
          // Answers may have come in meanwhile, so the outcomes apply to the newest checkpoint.
          const latest = await change.checkpoint();
          const transition = apply(graph, latest, outcomes);
          finishing ??= finishTasks(scope, outcomes);
          change.write(finishing);
          scope.meter.record(change);
          change.events.push({ type: "superstep.ended", step: run.step });
          await advance(core, change, transition, latest.outputs.length, history);
          return change.run.status === "running";
        })
        .catch(async (error) => {
          await keepBlameless(scope, outcomes, error);
          throw error;
        });
    } catch (error) {
      if (signal.aborted || (this.#closing.signal.aborted && !(error instanceof CountersignError))) return false;
      if (error instanceof SetAside) await core.ledger.change(id, (change) => meter?.record(change));
      else await this.#stall(id, error, meter);
      return false;
    } finally {
      await tab.close();
    }
  }

  async #stall(id: string, error: unknown, meter?: Meter): Promise<void> {
    const { stall, retryAt } = diagnose(error);
    const stalled = await this.#core.ledger.change(id, (change) => {
      const { run, now } = change;
      if (hasEnded(run.status)) return run;
      meter?.record(change);
      // Each try may cost a model call, so the pause grows with the time that saving has been failing.
      const failingFor = run.stall?.cause === STORAGE ? now - run.since : 0;
      change.stall(
        stall,
        stall.cause === STORAGE ? now + Math.min(RETRY_SAVE_AFTER + failingFor, LONGEST_SAVE_PAUSE) : retryAt,
      );
      return run;
    });
    const fields = { run: id, cause: stall.cause, node: stall.node, at: thrownAt(error) };
    inRun(stalled, () => this.#core.log.warn(fields, "A run has stalled"));
  }
}

function runInfo({ options }: Core, { id, workflow, requester, origin }: Run): RunInfo {
  const destination = options.settings?.[workflow]?.publish?.channel ?? origin?.channel;
  return Object.freeze({ id, workflow, requester, destination });
}
