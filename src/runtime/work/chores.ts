import type { WorkQueue } from "../../store/fleet.js";
import { hastenMail } from "../../store/mail.js";
import { allRequests } from "../../store/requests.js";
import { eachRun, listRuns } from "../../store/run-lists.js";
import { hasEnded, type Run, runsToWake } from "../../store/runs.js";
import { milliseconds } from "../../workflow/duration.js";
import { forgetOlderThan, sealRuns } from "../audit/index.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";
import type { Driver } from "../driver.js";
import { type CatchUp, fireDeadlines } from "../reviews/deadlines.js";
import type { Mailbox } from "./mailbox.js";
import { runPeriodicWork } from "./periodic.js";
import { Workers } from "./workers.js";

const POLL_EVERY = 1000;
const SEEK_LOST_RUNS_EVERY = 3000;
const UPKEEP_EVERY = 60 * 60_000;
const CHORES_AT_ONCE = 4;

/** What a channel, such as Slack, adds to the chores. */
export interface ChoreHooks {
  /** Set if people can answer without our hearing of it at once. */
  catchUp?: CatchUp;
  /** Is given the latest seal of the audit record, hourly. */
  onSeal?: (seal: string) => Promise<void>;
  /** The database works again. What people sent meanwhile got no ack. */
  onRecovered?: () => void;
}

type Home = Core & ChoreHooks & { driver: Driver; inbox: Mailbox };

/** One timer for all that falls due, and for what other processes have asked for. Its cost does not grow with waiting runs. */
export class Chores {
  readonly #home: Home;
  /** For what concerns this process alone. */
  readonly #own = new Workers(CHORES_AT_ONCE, (chore) => this.#do(chore));
  /** For what one replica does for all. */
  #common: WorkQueue | undefined;
  readonly #chores: Record<string, () => Promise<void>> = {
    "due work": () => this.#lookForWork(),
    deadlines: () => fireDeadlines(this.#home, this.#home.catchUp, () => this.#stopped),
    "periodic work": () => runPeriodicWork(this.#home),
    upkeep: () => this.#upkeep(),
    database: () => this.#awaitDatabase(),
    retries: () => this.#retryAll(),
  };
  #polledAt = 0;
  #soughtAt = 0;
  #upkeepAt = 0;
  #reportedTrouble: string | undefined;
  #stopPolling: (() => void) | undefined;
  #stopped = false;

  constructor(home: Home) {
    this.#home = home;
  }

  get queues(): WorkQueue[] {
    return this.#common ? [this.#own, this.#common] : [this.#own];
  }

  async start({ poll }: { poll: boolean }): Promise<void> {
    this.#common = await this.#home.replicas.queue("chores", CHORES_AT_ONCE, (chore) => this.#do(chore));
    this.checkDeadlines();
    if (poll && !this.#stopped) this.#poll();
  }

  checkDeadlines(): void {
    this.#common?.kick("deadlines");
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#stopPolling?.();
    await Promise.all(this.queues.map((queue) => queue.stop()));
  }

  #poll(): void {
    const { clock, db, driver } = this.#home;
    this.#polledAt = clock.now();
    this.#stopPolling = clock.after(POLL_EVERY, () => {
      const now = clock.now();
      if (now < this.#polledAt) this.#own.kick("retries");
      this.#poll();
      // Work that cannot be recorded would be done again at every poll.
      if (db.trouble) return this.#own.kick("database");
      for (const id of driver.unsaved.keys()) driver.wakeIfIdle(id);
      for (const chore of ["due work", "deadlines", "periodic work"]) this.#common?.kick(chore);
      if (Math.abs(now - this.#upkeepAt) < UPKEEP_EVERY) return;
      this.#upkeepAt = now;
      this.#common?.kick("upkeep");
    });
  }

  async #do(chore: string): Promise<undefined> {
    const { db, log } = this.#home;
    try {
      await this.#chores[chore]?.();
    } catch (error) {
      if (!this.#stopped && !db.trouble) log.error({ err: error }, `The runtime could not see to its ${chore}`);
    }
  }

  async #lookForWork(): Promise<void> {
    const { db, clock, driver, inbox, outbox, replicas } = this.#home;
    const now = clock.now();
    for (const { id, status } of await runsToWake(db, now)) {
      if (hasEnded(status)) await this.#acknowledgeEnd(id);
      else driver.wakeIfIdle(id);
    }
    await Promise.all([inbox.poll(now), outbox.poll(now)]);
    if (!replicas.areMany || Math.abs(now - this.#soughtAt) < SEEK_LOST_RUNS_EVERY) return;
    // A replica can die between committing a run and queueing it.
    this.#soughtAt = now;
    for (const { id } of await listRuns(db, { status: "running", limit: 1000 })) driver.wakeIfIdle(id);
  }

  /** Another process has ended the run: stop its steps and tell its listeners. */
  #acknowledgeEnd(id: string): Promise<void> {
    const { ledger } = this.#home;
    ledger.invalidate(id);
    return ledger.change(id, async ({ run, store, requests, events }) => {
      if (run.wakeAt === undefined) return;
      run.wakeAt = undefined;
      // That process reports no telemetry, so the waits that it ended are reported with this commit.
      for (const request of await allRequests(store)) requests.set(request.ordinal, request);
      events.push({ type: "run.ended", status: run.status });
    });
  }

  async #upkeep(): Promise<void> {
    const { db, clock, options, onSeal } = this.#home;
    if (options.retainFor !== undefined)
      await forgetOlderThan(this.#home, clock.now() - milliseconds(options.retainFor));
    const seal = await sealRuns(db, clock);
    if (seal) await onSeal?.(seal);
  }

  async #awaitDatabase(): Promise<void> {
    const { db, log, onRecovered } = this.#home;
    const { trouble } = db;
    if (!trouble) return;
    if (trouble !== this.#reportedTrouble) log.error({}, trouble);
    this.#reportedTrouble = trouble;
    await db.probe?.();
    if (db.trouble) return;
    this.#reportedTrouble = undefined;
    log.info({}, "The database works again");
    onRecovered?.();
  }

  /** The clock has been set back, so all that was put off for a minute would now wait for as long as the jump. */
  async #retryAll(): Promise<void> {
    const { db, clock, log } = this.#home;
    log.warn({}, "The clock has been set back");
    await db.commit([hastenMail("inbox", clock.now()), hastenMail("outbox", clock.now())]);
    await wakeStalled(this.#home, ({ wakeAt }) => wakeAt !== undefined);
  }
}

/** Sets the stalled runs going again that something may have mended. */
export async function wakeStalled({ db, ledger }: Core, isMended: (stalled: Run) => boolean): Promise<void> {
  const ids: string[] = [];
  for await (const run of eachRun(db, { status: "stalled" })) if (isMended(run)) ids.push(run.id);
  const wake = (change: Change): void => {
    if (change.run.status === "stalled") change.setStatus("running");
  };
  await Promise.all(ids.map((id) => ledger.change(id, wake)));
}
