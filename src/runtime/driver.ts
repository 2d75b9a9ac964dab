import { setImmediate as nextTurn } from "node:timers/promises";
import { Superseded } from "../store/database.js";
import type { WorkQueue } from "../store/fleet.js";
import { eachRun } from "../store/run-lists.js";
import { fenced } from "../store/run-store.js";
import { hasEnded, type Run, runsToWake } from "../store/runs.js";
import { inRun } from "../telemetry/context.js";
import type { RunInfo } from "../workflow/context.js";
import { CountersignError, Stopped } from "../workflow/errors.js";
import { GraphFault } from "../workflow/fault.js";
import { apply } from "../workflow/superstep.js";
import { advance } from "./advance.js";
import type { Core } from "./core.js";
import { diagnose, STORAGE, thrownAt } from "./diagnosis.js";
import type { RunEventBody } from "./events.js";
import { UnknownRun } from "./ledger.js";
import { Meter } from "./limits/meter.js";
import { RUNS_IN_LINE, SetAside } from "./limits/model-queue.js";
import { limitOf } from "./limits/settings.js";
import { officeFor } from "./office.js";
import { showActivity } from "./step/activity.js";
import { recordTasks } from "./step/history.js";
import { runNested } from "./step/nested.js";
import { Notebook } from "./step/notebook.js";
import type { Scope } from "./step/scope.js";
import { finishTasks, keepBlameless, runTasks } from "./step/tasks.js";
import { Claims, checkFence, isDue } from "./work/claims.js";
import { RUNS_QUEUE } from "./work/replicas.js";
import { clearTries } from "./work/tries.js";

const ENDED = new Stopped("ended", "The run has ended.");
const RUNS_AT_ONCE = 500;
/** From so many tasks or characters on, Slack's requests get a turn between the stages of a superstep's commit. */
const WIDE = 200;
const LARGE = 200_000;
const LEAST_SHARE = 8;
const RETRY_SAVE_AFTER = 5000;
const LONGEST_SAVE_PAUSE = 10 * 60_000;

class LeftToNewer extends Superseded {}

/** Takes runs from superstep to superstep until they wait, stall or end. */
export class Driver {
  readonly #core: Core;
  readonly #claims: Claims;
  readonly #controls = new Map<string, AbortController>();
  readonly #closing = new AbortController();
  /** Runs whose stall could not be written either, and the error that says why. */
  readonly unsaved = new Map<string, unknown>();
  /** Of runs, once it has started. */
  queue: WorkQueue | undefined;

  constructor(core: Core) {
    this.#core = core;
    this.#claims = new Claims(core);
  }

  /** Takes up the runs that were under way, and all that are woken from now on. */
  async start(): Promise<void> {
    const { db, clock, replicas, options } = this.#core;
    // A replica must not hoard runs that wait for the model while another has calls to spare.
    const share = Math.min(Math.max(2 * limitOf(options.limits, "modelCalls"), LEAST_SHARE), RUNS_IN_LINE);
    for (const { id, status } of await runsToWake(db, clock.now())) if (status === "stalled") this.#claims.suspect(id);
    // Before any of them can be woken, so that no try goes uncounted.
    for await (const { id } of eachRun(db, { status: "running" })) this.#claims.suspect(id);
    this.queue = await replicas.queue(RUNS_QUEUE, replicas.areMany ? share : RUNS_AT_ONCE, (id) => this.#drive(id));
    for await (const { id } of eachRun(db, { status: "running" })) this.queue.offer(id);
  }

  /** The runs that this process is working on. */
  get driven(): string[] {
    return [...this.#controls.keys()];
  }

  /** A run that someone has answered does not wait behind a backlog of new ones. */
  wake(id: string, isAnswered = false): void {
    this.queue?.kick(id, isAnswered);
  }

  /** A run that is being driven needs no second look. */
  wakeIfIdle(id: string): void {
    if (!this.#core.models.isSetAside(id)) this.queue?.offer(id);
  }

  /** Another replica has worked on the run. */
  hear(id: string, { type }: RunEventBody): void {
    this.unsaved.delete(id);
    if (type === "run.ended") this.abort(id);
  }

  abort(id: string): void {
    this.#controls.get(id)?.abort(ENDED);
  }

  /** Begins no more supersteps. Resolves when those under way have been committed. */
  async stop(): Promise<void> {
    this.#closing.abort();
    await this.queue?.stop();
  }

  abortAll(): void {
    for (const id of this.#controls.keys()) this.#claims.forgive(id);
    for (const control of this.#controls.values()) control.abort(new Stopped("closed", "The runtime is closing."));
  }

  async #drive(id: string): Promise<"pass" | undefined> {
    const { ledger, log, events, models } = this.#core;
    const control = new AbortController();
    this.#controls.set(id, control);
    try {
      // No step runs until its result could be saved.
      if (this.unsaved.has(id)) await this.#stall(id, this.unsaved.get(id));
      this.unsaved.delete(id);
      return await ledger.keepInMemory(id, () => this.#takeForward(id, control.signal));
    } catch (error) {
      if (error instanceof LeftToNewer) return "pass";
      if (this.#closing.signal.aborted || error instanceof Superseded || error instanceof UnknownRun) return undefined;
      if (!this.unsaved.has(id)) log.error({ run: id, err: error }, "A run could not be saved; it will be tried again");
      this.unsaved.set(id, error);
      events.deliver(id, { type: "run.stalled", stall: diagnose(error).stall });
      return undefined;
    } finally {
      if (this.#controls.get(id) === control) this.#controls.delete(id);
      const next = models.leave(id);
      if (next) this.wake(next);
    }
  }

  async #takeForward(id: string, signal: AbortSignal): Promise<undefined> {
    const run = await this.#core.ledger.change(id, (change) => (isDue(change) ? change.run : undefined));
    if (!run) return;
    await this.#checkCode(run);
    const step = async (fence: number): Promise<number | undefined> => {
      if (!this.#closing.signal.aborted && (await this.#superstep(id, fence, signal))) return fence;
      if (this.#closing.signal.aborted) this.#claims.forgive(id);
      return undefined;
    };
    let fence = await this.#claims.take(run, step);
    while (fence !== undefined) fence = await step(fence);
  }

  /** A replica with newer code can take an answer to the run at any time, even in mid-step. */
  async #checkCode(run: Run): Promise<void> {
    if (await this.#core.replicas.haveBetter(run)) throw new LeftToNewer();
  }

  /** Returns whether there may be more to do. */
  async #superstep(id: string, fence: number, signal: AbortSignal): Promise<boolean> {
    const core = this.#core;
    const tab = core.budget.openTab();
    let meter: Meter | undefined;
    try {
      const due = await core.ledger.changeAsKnown(id, async (change) => {
        checkFence(change, fence);
        if (!isDue(change)) return undefined;
        await this.#checkCode(change.run);
        return { run: change.run, store: fenced(change.store, fence), checkpoint: await change.checkpoint() };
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
        office: officeFor(core, run.workflow, store.db),
        store,
        notebook,
        meter,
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
        .changeAsKnown(id, async (change) => {
          checkFence(change, fence);
          if (hasEnded(change.run.status)) return false;
          await this.#checkCode(change.run);
          change.byDriver = true;
          clearTries(change);
          // Answers may have come in meanwhile, so the outcomes apply to the newest checkpoint.
          const latest = await change.checkpoint();
          const isHeavy = outcomes.size >= WIDE || store.parts.size >= LARGE;
          if (isHeavy) await nextTurn();
          const transition = apply(graph, latest, outcomes);
          if (isHeavy || transition.checkpoint.tasks.length >= WIDE) await nextTurn();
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
      if (error instanceof Superseded) throw error;
      if (error instanceof SetAside) await this.#setAside(id, meter);
      else await this.#stall(id, error, meter, fence);
      return false;
    } finally {
      await tab.close();
    }
  }

  async #setAside(id: string, meter?: Meter): Promise<void> {
    this.#claims.forgive(id);
    await this.#core.ledger.change(id, (change) => {
      change.byDriver = true;
      clearTries(change);
      meter?.record(change);
    });
  }

  async #stall(id: string, error: unknown, meter?: Meter, fence?: number): Promise<void> {
    const { stall, retryAt } = diagnose(error);
    const stalled = await this.#core.ledger.change(id, (change) => {
      const { run, now } = change;
      checkFence(change, fence);
      if (!isDue(change)) return run;
      clearTries(change);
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
    // A replica with the code may have started just too early to find the run stalled.
    if (stall.cause === "changed-code" && (await this.#core.replicas.haveBetter(stalled)))
      await this.#core.ledger.change(
        id,
        (change) => change.run.stall?.cause === stall.cause && change.setStatus("running"),
      );
  }
}

function runInfo({ options }: Core, { id, workflow, requester, origin }: Run): RunInfo {
  const destination = options.settings?.[workflow]?.publish?.channel ?? origin?.channel;
  return Object.freeze({ id, workflow, requester, destination });
}
