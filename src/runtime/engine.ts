import type { Database } from "../store/database.js";
import type { WorkQueue } from "../store/fleet.js";
import { hasEnded } from "../store/runs.js";
import { inRun } from "../telemetry/context.js";
import { CountersignError } from "../workflow/errors.js";
import type { Graph } from "../workflow/graph.js";
import type { Change } from "./change.js";
import { type Clock, systemClock } from "./clock.js";
import type { Core } from "./core.js";
import { Driver } from "./driver.js";
import { Effects } from "./effects.js";
import { Events } from "./events.js";
import { holdRestoredRuns } from "./hold.js";
import { Ledger } from "./ledger.js";
import { DAILY_TOKENS, DailyBudget } from "./limits/daily-budget.js";
import { ModelQueue } from "./limits/model-queue.js";
import { limitOf } from "./limits/settings.js";
import { StartRate } from "./limits/start-rate.js";
import { checkSettings, type Logger, type RuntimeOptions } from "./options.js";
import { watchBacklog } from "./reports/gauges.js";
import { beginTrace, traceCommit } from "./tracing.js";
import { type ChoreHooks, Chores, wakeStalled } from "./work/chores.js";
import { Mailbox } from "./work/mailbox.js";
import { News } from "./work/news.js";
import { faultNotice, showRun, webhookNotice } from "./work/notices.js";
import { idleHere, Replicas } from "./work/replicas.js";

const silent: Logger = { debug() {}, info() {}, warn() {}, error() {} };

/** Wires the runtime's parts together and keeps them going. Until `drive` is called, it only reads and commits. */
export class Engine implements Core {
  readonly db: Database;
  readonly clock: Clock;
  readonly log: Logger;
  readonly options: Core["options"];
  readonly ledger: Ledger;
  readonly events = new Events();
  readonly replicas = new Replicas(this);
  readonly effects: Effects;
  readonly driver: Driver;
  readonly inbox: Mailbox;
  readonly outbox: Mailbox;
  readonly starts: StartRate;
  readonly models: ModelQueue;
  readonly budget: DailyBudget;
  graphs: ReadonlyMap<string, Graph>;
  catchUp: ChoreHooks["catchUp"];
  onSeal: ChoreHooks["onSeal"];
  onRecovered: ChoreHooks["onRecovered"];
  readonly #chores = new Chores(this);
  readonly #news = new News(this);
  #driving = false;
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
    checkSettings(options, this.graphs);
    this.ledger = new Ledger(db, clock, {
      beforeCommit: (change) => this.#complete(change),
      aheadOf: ({ run }) => this.#news.onItsWay(run.id),
      afterCommit: (change) => inRun(change.run, () => this.#committed(change)),
    });
    this.starts = new StartRate(clock, limitOf(options.limits, "startsPerMinute"));
    this.models = new ModelQueue(limitOf(options.limits, "modelCalls"));
    this.budget = new DailyBudget(db, clock, limitOf(options.limits, "tokensPerDay"));
    this.effects = new Effects(this.ledger);
    this.driver = new Driver(this);
    this.inbox = new Mailbox("inbox", this);
    this.outbox = new Mailbox("outbox", this);
  }

  get isClosed(): boolean {
    return this.#closed !== undefined;
  }

  /** Takes up the work that was under way when the database was last closed, and all that follows. */
  async drive({ poll = true } = {}): Promise<void> {
    await holdRestoredRuns(this);
    this.#driving = true;
    this.#news.open();
    await this.driver.start();
    // A stall that began in the future was timed by a clock that has since been set back.
    const now = this.clock.now();
    await wakeStalled(this, ({ stall, since, wakeAt }) => stall?.cause === "changed-code" || (since > now && !!wakeAt));
    // The limit may have been raised.
    await this.budget.refresh();
    if (!this.budget.notice) await this.wakeStalled(DAILY_TOKENS);
    await this.#chores.start({ poll });
    if (poll) this.#stopWatching = watchBacklog(this);
  }

  async replaceWorkflows(workflows: RuntimeOptions["workflows"]): Promise<void> {
    this.graphs = byName(workflows);
    await this.wakeStalled("changed-code");
  }

  /** Something has happened that may mend stalls of this kind. */
  wakeStalled(cause: string): Promise<void> {
    return wakeStalled(this, ({ stall }) => stall?.cause === cause);
  }

  /** Resolves when nothing is left to do but wait, for people or for a later time. */
  idle(): Promise<void> {
    return this.replicas.idle(this.#queues);
  }

  get #queues(): WorkQueue[] {
    return [...[this.driver, this.inbox, this.outbox].flatMap(({ queue }) => queue ?? []), ...this.#chores.queues];
  }

  /** Work under way gets `graceMs` to finish. What is left goes on at the next open. */
  close(graceMs: number): Promise<void> {
    this.#closed ??= this.#close(graceMs);
    return this.#closed;
  }

  async #close(graceMs: number): Promise<void> {
    this.#driving = false;
    this.#stopWatching?.();
    // Cards for the steps that finish in time are still sent.
    const finished = Promise.all([this.driver.stop(), this.inbox.stop(), this.#chores.stop()])
      .then(() => this.effects.drain())
      .then(() => idleHere(this.#queues));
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
    this.#news.announce(change);
    if (run.step === change.nextStep) run.edition = Math.max(run.edition, this.replicas.edition);
  }

  #committed(change: Change): void {
    const { run, events, requests, visible } = change;
    traceCommit(change);
    if (this.#driving && [...requests.values()].some(({ unchecked }) => unchecked) && visible)
      this.#chores.checkDeadlines();
    for (const event of events) {
      this.events.deliver(run.id, event);
      if (event.type === "run.started" || event.type === "run.ended") {
        this.log.info(
          { run: run.id, workflow: run.workflow },
          event.type === "run.started" ? "Run started" : `Run ${run.status}`,
        );
      }
    }
    if (hasEnded(run.status)) this.driver.abort(run.id);
    else if (run.status === "running" && !change.byDriver) this.driver.wake(run.id, run.requestCount > 0);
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
