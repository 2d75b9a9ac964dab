import { randomUUID } from "node:crypto";
import { Conflict, type Database } from "../store/database.js";
import { type RunStore, runStore } from "../store/run-store.js";
import { findRun, type Run, saveRun } from "../store/runs.js";
import { CountersignError } from "../workflow/errors.js";
import { Change, type Snapshot } from "./change.js";
import type { Clock } from "./clock.js";

export interface LedgerHooks {
  beforeCommit(change: Change): void;
  /** What has to be over before the commit is sent, if anything. */
  aheadOf(change: Change): Promise<void> | undefined;
  afterCommit(change: Change): void;
}

interface KeptRun {
  store: RunStore;
  snapshot?: Snapshot;
  users: number;
  /** Changes to one run take turns. */
  turn: Promise<unknown>;
}

type Decide<T> = (change: Change) => T | Promise<T>;

export type NewRun = Pick<Run, "workflow" | "requester" | "origin" | "parent" | "title">;

export class UnknownRun extends CountersignError {
  constructor(id: string) {
    super("unknown-run", `There is no run with the id ${id}.`);
  }
}

/** The only way to change a run. It keeps a run in memory just as long as someone is working on it. */
export class Ledger {
  readonly #db: Database;
  readonly #clock: Clock;
  readonly #hooks: LedgerHooks;
  readonly #kept = new Map<string, KeptRun>();
  #lastTick = 0;

  constructor(db: Database, clock: Clock, hooks: LedgerHooks) {
    this.#db = db;
    this.#clock = clock;
    this.#hooks = hooks;
  }

  /** A change that starts a run, for `commit` or for another change's `children`. */
  draft(fields: NewRun): Change {
    const now = this.#clock.now();
    // Ids in time order keep each commit's writes at the ends of the tables.
    this.#lastTick = Math.max(this.#lastTick + 1, now * 1000);
    const id = this.#lastTick.toString(36).padStart(10, "0") + randomUUID().slice(0, 6);
    const counts = { version: 0, step: -1, requestCount: 0, fence: 0, tries: 0, edition: 0, auditCount: 0 };
    const run: Run = { ...fields, ...counts, id, createdAt: now, status: "running", since: now, auditHead: "" };
    return new Change({ run }, runStore(this.#db, id), now);
  }

  /**
   * Runs `decide` on the latest state and commits what it wrote, if anything. If another process got there first,
   * `decide` runs again, so it must do nothing but fill in the change.
   */
  change<T>(id: string, decide: Decide<T>): Promise<T> {
    return this.#inTurn(id, decide, this.#db.fleet !== undefined);
  }

  /**
   * The same, for the worker that drives the run: it saves asking whether another replica has changed it. A commit
   * finds that out anyway, and a change that writes nothing may see the run as this process last did.
   */
  changeAsKnown<T>(id: string, decide: Decide<T>): Promise<T> {
    return this.#inTurn(id, decide, false);
  }

  async commit(change: Change): Promise<void> {
    const changes = [change, ...change.children];
    for (const each of changes) this.#hooks.beforeCommit(each);
    const ahead = this.#hooks.aheadOf(change);
    if (ahead) await ahead;
    await this.#db.commit(changes.flatMap((each) => [saveRun(each.run), ...new Set(each.statements)]));
    for (const each of changes) {
      const kept = this.#take(each.run.id, each.store);
      kept.snapshot = each.snapshot;
      this.#hooks.afterCommit(each);
      this.#release(kept);
    }
  }

  /** Another process has changed the run. */
  invalidate(id: string): void {
    const kept = this.#kept.get(id);
    if (kept) kept.snapshot = undefined;
  }

  /** From one change to the next, for as long as `work` takes. */
  async keepInMemory<T>(id: string, work: (kept: KeptRun) => Promise<T>): Promise<T> {
    const kept = this.#take(id);
    try {
      return await work(kept);
    } finally {
      this.#release(kept);
    }
  }

  #inTurn<T>(id: string, decide: Decide<T>, looksFirst: boolean): Promise<T> {
    return this.keepInMemory(id, (kept) => {
      const result = kept.turn.then(() => this.#decideAndCommit(kept, decide, looksFirst));
      kept.turn = result.catch(() => {});
      return result;
    });
  }

  async #decideAndCommit<T>(kept: KeptRun, decide: Decide<T>, looksFirst: boolean): Promise<T> {
    for (;;) {
      const snapshot = (!looksFirst && kept.snapshot) || (await this.#refreshed(kept));
      kept.snapshot = snapshot;
      const change = new Change(snapshot, kept.store, this.#clock.now());
      const result = await decide(change);
      try {
        if (!change.isEmpty) await this.commit(change);
        return result;
      } catch (error) {
        kept.snapshot = undefined;
        if (!(error instanceof Conflict)) throw error;
      }
    }
  }

  /** What is in memory holds only if no replica has changed the run since. */
  async #refreshed({ store: { runId }, snapshot }: KeptRun): Promise<Snapshot> {
    const run = await findRun(this.#db, runId);
    if (!run) throw new UnknownRun(runId);
    return snapshot?.run.version === run.version ? snapshot : { run };
  }

  #take(id: string, store?: RunStore): KeptRun {
    const kept = this.#kept.get(id) ?? { store: store ?? runStore(this.#db, id), users: 0, turn: Promise.resolve() };
    kept.users++;
    this.#kept.set(id, kept);
    return kept;
  }

  #release(kept: KeptRun): void {
    if (--kept.users === 0) this.#kept.delete(kept.store.runId);
  }
}
