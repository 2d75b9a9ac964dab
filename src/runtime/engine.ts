import type { Database } from "../store/database.js";
import { hastenMail } from "../store/mail.js";
import { allRequests } from "../store/requests.js";
import { eachRun, hasEnded, type Run, runsToWake } from "../store/runs.js";
import { inRun } from "../telemetry/context.js";
import { milliseconds } from "../workflow/duration.js";
import { CountersignError } from "../workflow/errors.js";
import type { Graph } from "../workflow/graph.js";
import { forgetOlderThan, sealRuns } from "./audit/index.js";
import type { Change } from "./change.js";
import { type Clock, systemClock } from "./clock.js";
import type { Core } from "./core.js";
import { DAILY_TOKENS, DailyBudget } from "./daily-budget.js";
import { type CatchUp, fireDeadlines } from "./deadlines.js";
import { Driver } from "./driver.js";
import { Effects } from "./effects.js";
import { Events } from "./events.js";
import { watchBacklog } from "./gauges.js";
import { Ledger } from "./ledger.js";
import { limitOf } from "./limits.js";
import { Mailbox } from "./mailbox.js";
import { ModelQueue } from "./model-queue.js";
import { faultNotice, showRun, webhookNotice } from "./notices.js";
import { checkOptions, type Logger, type RuntimeOptions } from "./options.js";
import { runPeriodicWork } from "./periodic.js";
import { StartRate } from "./start-rate.js";
import { beginTrace, traceCommit } from "./tracing.js";
import { Workers } from "./workers.js";

const POLL_EVERY = 1000;
const UPKEEP_EVERY = 60 * 60_000;
const silent: Logger = { debug() {}, info() {}, warn() {}, error() {} };

/** Wires the runtime's parts together and keeps them going. Until `drive` is called, it only reads and commits. */
export class Engine implements Core {
  readonly db: Database;
  readonly clock: Clock;
  readonly log: Logger;
  readonly options: Core["options"];
  readonly ledger: Ledger;
  readonly events = new Events();
  readonly effects: Effects;
  readonly driver: Driver;
  readonly inbox: Mailbox;
  readonly outbox: Mailbox;
  readonly starts: StartRate;
  readonly models: ModelQueue;
  readonly budget: DailyBudget;
  graphs: ReadonlyMap<string, Graph>;
  /** Set by a channel in which people can answer without our hearing of it at once. */
  catchUp: CatchUp | undefined;
  /** Is given the latest seal of the audit record, hourly. */
  onSeal: ((seal: string) => Promise<void>) | undefined;
  /** The database works again. What people sent meanwhile got no ack. */
  onRecovered: (() => void) | undefined;
  readonly #chores = new Workers(4, (chore) => this.#do(chore));
  #upkeepAt = 0;
  #polledAt = 0;
  #reportedTrouble: string | undefined;
  #driving = false;
  #stopPolling: (() => void) | undefined;
  #stopWatching: (() => void) | undefined;
  #closed: Promise<void> | undefined;

  constructor(
    db: Database,
    { workflows, clock = systemClock, log = silent, ...options }: Omit<RuntimeOptions, "database">,
  ) {
    this.db = db;
    this.clock = clock;
    this.log = log;
    this.options = options;
    this.graphs = byName(workflows);
    checkOptions(options, this.graphs);
    this.ledger = new Ledger(db, clock, {
      beforeCommit: (change) => this.#complete(change),
      afterCommit: (change) => inRun(change.run, () => this.#committed(change)),
    });
    this.starts = new StartRate(clock, limitOf(options.limits, "startsPerMinute"));
    this.models = new ModelQueue(limitOf(options.limits, "modelCalls"));
    this.budget = new DailyBudget(db, clock, limitOf(options.limits, "tokensPerDay"));
    this.effects = new Effects(this.ledger);
    this.driver = new Driver(this, this.effects);
    this.inbox = new Mailbox("inbox", db, clock, log);
    this.outbox = new Mailbox("outbox", db, clock, log);
  }

  get isClosed(): boolean {
    return this.#closed !== undefined;
  }

  /** Takes up the work that was under way when the database was last closed, and all that follows. */
  async drive({ poll = true } = {}): Promise<void> {
    this.#driving = true;
    for await (const run of eachRun(this.db, { status: "running" })) this.driver.wake(run.id);
    // A stall that began in the future was timed by a clock that has since been set back.
    const now = this.clock.now();
    await this.#wakeWhere(({ stall, since, wakeAt }) => stall?.cause === "changed-code" || (since > now && !!wakeAt));
    // The limit may have been raised.
    await this.budget.refresh();
    if (!this.budget.notice) await this.wakeStalled(DAILY_TOKENS);
    this.#chores.kick("deadlines");
    if (!poll) return;
    this.#poll();
    this.#stopWatching = watchBacklog(this);
  }

  async replaceWorkflows(workflows: RuntimeOptions["workflows"]): Promise<void> {
    this.graphs = byName(workflows);
    await this.wakeStalled("changed-code");
  }

  /** Something has happened that may mend stalls of this kind. */
  wakeStalled(cause: string): Promise<void> {
    return this.#wakeWhere(({ stall }) => stall?.cause === cause);
  }

  async #wakeWhere(isMended: (stalled: Run) => boolean): Promise<void> {
    const ids: string[] = [];
    for await (const run of eachRun(this.db, { status: "stalled" })) if (isMended(run)) ids.push(run.id);
    const wake = (change: Change): void => {
      if (change.run.status === "stalled") change.setStatus("running");
    };
    await Promise.all(ids.map((id) => this.ledger.change(id, wake)));
  }

  /** Resolves when nothing is left to do but wait, for people or for a later time. */
  async idle(): Promise<void> {
    for (;;) {
      const underWay = [this.driver, this.inbox, this.outbox, this.#chores].flatMap((part) => part.underWay);
      if (underWay.length === 0) return;
      await Promise.all(underWay);
    }
  }

  /** Work under way gets `graceMs` to finish. What is left goes on at the next open. */
  close(graceMs: number): Promise<void> {
    this.#closed ??= this.#close(graceMs);
    return this.#closed;
  }

  async #close(graceMs: number): Promise<void> {
    this.#driving = false;
    this.#stopPolling?.();
    this.#stopWatching?.();
    // Cards for the steps that finish in time are still sent.
    const finished = Promise.all([this.driver.stop(), this.inbox.stop(), this.#chores.stop()])
      .then(() => this.effects.drain())
      .then(() => this.idle());
    if (graceMs > 0) {
      await new Promise<void>((resolve) => {
        const cancel = this.clock.after(graceMs, resolve);
        finished.then(cancel).then(resolve);
      });
    }
    this.driver.abortAll();
    void this.outbox.stop();
    await this.db.close();
    this.events.close();
  }

  #complete(change: Change): void {
    const { run, now, visible, statements, events } = change;
    beginTrace(change);
    if (visible && run.origin) {
      statements.push(this.outbox.put(showRun(run.id)));
      if (run.stall && events.some(({ type }) => type === "run.stalled"))
        statements.push(this.outbox.put(faultNotice(run.id, run.stall)));
    }
    // An ending that is not visible is only being acknowledged: another process has committed it, with its webhook.
    if (run.origin?.webhook && events.some(({ type }) => type === "caller.asked" || (type === "run.ended" && visible)))
      statements.push(this.outbox.put(webhookNotice(run, run.origin.webhook, now)));
    // The process that drives the run finds out at its next poll.
    if (!this.#driving && !this.isClosed && (run.status === "running" || hasEnded(run.status))) run.wakeAt = now;
  }

  #committed(change: Change): void {
    const { run, events, requests, visible } = change;
    traceCommit(change);
    if (this.#driving && [...requests.values()].some(({ unchecked }) => unchecked) && visible)
      this.#chores.kick("deadlines");
    for (const event of events) {
      this.events.emit(run.id, event);
      if (event.type === "run.started" || event.type === "run.ended") {
        this.log.info(
          { run: run.id, workflow: run.workflow },
          event.type === "run.started" ? "Run started" : `Run ${run.status}`,
        );
      }
    }
    if (hasEnded(run.status)) this.driver.abort(run.id);
    else if (run.status === "running" && this.#driving) this.driver.wake(run.id);
  }

  /** One timer for all that falls due, and for what other processes have asked for. Its cost does not grow with waiting runs. */
  #poll(): void {
    this.#polledAt = this.clock.now();
    this.#stopPolling = this.clock.after(POLL_EVERY, () => {
      if (this.clock.now() < this.#polledAt) this.#chores.kick("retries");
      this.#poll();
      // Work that cannot be recorded would be done again at every poll.
      if (this.db.trouble) return this.#chores.kick("database");
      for (const chore of ["due work", "deadlines", "periodic work"]) this.#chores.kick(chore);
      if (Math.abs(this.clock.now() - this.#upkeepAt) >= UPKEEP_EVERY) this.#chores.kick("upkeep");
    });
  }

  async #do(chore: string): Promise<void> {
    try {
      if (chore === "deadlines") await fireDeadlines(this, this.catchUp, () => !this.#driving);
      else if (chore === "periodic work") await runPeriodicWork(this);
      else if (chore === "database") await this.#awaitDatabase();
      else if (chore === "retries") await this.#retryAll();
      else await (chore === "upkeep" ? this.#upkeep() : this.#lookForWork());
    } catch (error) {
      if (this.#driving && !this.db.trouble)
        this.log.error({ err: error }, `The runtime could not see to its ${chore}`);
    }
  }

  async #awaitDatabase(): Promise<void> {
    const { trouble } = this.db;
    if (!trouble) return;
    if (trouble !== this.#reportedTrouble) this.log.error({}, trouble);
    this.#reportedTrouble = trouble;
    await this.db.probe?.();
    if (this.db.trouble) return;
    this.#reportedTrouble = undefined;
    this.log.info({}, "The database works again");
    this.onRecovered?.();
  }

  /** The clock has been set back, so all that was put off for a minute would now wait for as long as the jump. */
  async #retryAll(): Promise<void> {
    const now = this.clock.now();
    this.log.warn({}, "The clock has been set back");
    await this.db.commit([hastenMail("inbox", now), hastenMail("outbox", now)]);
    await this.#wakeWhere(({ wakeAt }) => wakeAt !== undefined);
  }

  async #upkeep(): Promise<void> {
    const { retainFor } = this.options;
    this.#upkeepAt = this.clock.now();
    if (retainFor !== undefined) await forgetOlderThan(this, this.#upkeepAt - milliseconds(retainFor));
    const seal = await sealRuns(this.db, this.clock);
    if (seal) await this.onSeal?.(seal);
  }

  /** Another process has ended the run: stop its steps and tell its listeners. */
  #acknowledgeEnd(id: string): Promise<void> {
    this.ledger.invalidate(id);
    return this.ledger.change(id, async ({ run, store, requests, events }) => {
      if (run.wakeAt === undefined) return;
      run.wakeAt = undefined;
      // That process reports no telemetry, so the waits that it ended are reported with this commit.
      for (const request of await allRequests(store)) requests.set(request.ordinal, request);
      events.push({ type: "run.ended", status: run.status });
    });
  }

  async #lookForWork(): Promise<void> {
    const now = this.clock.now();
    for (const id of this.driver.unsaved.keys()) this.driver.wakeIfIdle(id);
    for (const { id, status } of await runsToWake(this.db, now)) {
      if (hasEnded(status)) await this.#acknowledgeEnd(id);
      else this.driver.wakeIfIdle(id);
    }
    await Promise.all([this.inbox.poll(now), this.outbox.poll(now)]);
  }
}

function byName(workflows: RuntimeOptions["workflows"]): Map<string, Graph> {
  const graphs = new Map<string, Graph>();
  for (const { graph } of workflows) {
    if (graphs.has(graph.name))
      throw new CountersignError("duplicate-workflow", `Two workflows are named "${graph.name}".`);
    graphs.set(graph.name, graph);
  }
  return graphs;
}
