import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { Conflict, type Database, type Statement } from "../store/database.js";
import { roomAfter } from "../store/parts.js";
import { type RunStore, runStore } from "../store/run-store.js";
import { findRunIfChanged, type NewRun, newRun, saveRun } from "../store/runs.js";
import { checkArgument, Text } from "../workflow/arguments.js";
import { CountersignError } from "../workflow/errors.js";
import { Change, type Snapshot } from "./change.js";
import { type Clock, ticker } from "./clock.js";

const RECENT_RUNS = 256;
/** In characters of content. A larger run is read again for each answer. */
const LARGEST_RECENT = 32_000;
/** What is stored once can be in a snapshot any number of times. A draft is usually there four times. */
const LARGEST_SNAPSHOT = 4 * LARGEST_RECENT;

export interface LedgerHooks {
  beforeCommit(change: Change): void;
  /** What has to be over before the commit is sent, if anything. */
  aheadOf(change: Change): Promise<void> | undefined;
  afterCommit(change: Change): void;
}

interface KeptRun {
  store: RunStore;
  snapshot?: Snapshot;
  /** Whether another process may have changed the run since the snapshot was made. */
  isDoubtful: boolean;
  users: number;
  /** Changes to one run take turns. This is the last in line. */
  turn?: Promise<unknown>;
}

type Decide<T> = (change: Change) => T | Promise<T>;

export class UnknownRun extends CountersignError {
  constructor(id: string) {
    super("unknown-run", `There is no run with the id ${id}.`);
  }
}

/** The only way to change a run. It holds the runs that someone is working on, and the last few open ones that were. */
export class Ledger {
  readonly #db: Database;
  readonly #clock: Clock;
  readonly #hooks: LedgerHooks;
  readonly #kept = new Map<string, KeptRun>();
  readonly #recent = new LRUCache<string, KeptRun>({ max: RECENT_RUNS });
  readonly #tick: () => number;

  constructor(db: Database, clock: Clock, hooks: LedgerHooks) {
    this.#db = db;
    this.#clock = clock;
    this.#hooks = hooks;
    this.#tick = ticker(clock);
  }

  /** A change that starts a run, for `commit` or for another change's `children`. */
  draft(fields: NewRun): Change {
    const now = this.#clock.now();
    // Ids in time order keep each commit's writes at the ends of the tables.
    const id = this.#tick().toString(36).padStart(10, "0") + randomUUID().slice(0, 6);
    const run = newRun(id, now, fields);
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
    const statements = new Set<Statement>();
    for (const each of changes) {
      statements.add(saveRun(each.run));
      for (const statement of each.statements) statements.add(statement);
    }
    await this.#db.commit([...statements]);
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
  async keepInMemory<T>(id: string, work: () => Promise<T>): Promise<T> {
    const kept = this.#take(id);
    try {
      return await work();
    } finally {
      this.#release(kept);
    }
  }

  #inTurn<T>(id: string, decide: Decide<T>, looksFirst: boolean): Promise<T> {
    const kept = this.#take(id);
    const result = this.#decideAndCommit(kept, decide, looksFirst);
    const leave = (): void => this.#release(kept);
    kept.turn = result.then(leave, leave);
    return result;
  }

  async #decideAndCommit<T>(kept: KeptRun, decide: Decide<T>, looksFirst: boolean): Promise<T> {
    await kept.turn;
    for (;;) {
      const snapshot = (!looksFirst && !kept.isDoubtful && kept.snapshot) || (await this.#refreshed(kept));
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

  /** What is in memory holds only if no other process has changed the run since. */
  async #refreshed(kept: KeptRun): Promise<Snapshot> {
    const { store, snapshot: known } = kept;
    if (!known) checkArgument("The runtime", "id", store.runId, Text);
    const run = await findRunIfChanged(this.#db, store.runId, known?.run);
    const snapshot = run ? { run } : known;
    if (!snapshot) throw new UnknownRun(store.runId);
    if (run && kept.isDoubtful) kept.store = runStore(this.#db, store.runId);
    kept.snapshot = snapshot;
    kept.isDoubtful = false;
    return snapshot;
  }

  #take(id: string, store?: RunStore): KeptRun {
    const kept = this.#kept.get(id) ??
      this.#recent.peek(id) ?? { store: store ?? runStore(this.#db, id), isDoubtful: false, users: 0 };
    if (kept.users++ === 0) {
      this.#recent.delete(id);
      this.#kept.set(id, kept);
    }
    return kept;
  }

  #release(kept: KeptRun): void {
    if (--kept.users > 0) return;
    const { runId } = kept.store;
    this.#kept.delete(runId);
    if (!isWorthKeeping(kept)) return;
    kept.isDoubtful = true;
    this.#recent.set(runId, kept);
  }
}

/** Not a stalled run: if the database failed over, it may have lost parts that the store takes for saved. */
function isWorthKeeping({ snapshot, store }: KeptRun): boolean {
  const status = snapshot?.run.status;
  if (status !== "running" && status !== "waiting") return false;
  return store.parts.size <= LARGEST_RECENT && roomAfter(snapshot, LARGEST_SNAPSHOT) > 0;
}
