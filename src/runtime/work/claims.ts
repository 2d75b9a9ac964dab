import pLimit from "p-limit";
import { Superseded } from "../../store/database.js";
import { runStore } from "../../store/run-store.js";
import { forgiveTries, type Run } from "../../store/runs.js";
import type { Change } from "../change.js";
import type { Core } from "../core.js";
import { clearTries, countTry, type Try, weighTry } from "./tries.js";

const CRASHES = "crashes";

/** From this try on, a step runs apart from other suspects, so that a crash is put down to the right run. */
const APART_FROM = 3;

/** Whether the run has a superstep to do now. */
export function isDue({ run, now }: Change): boolean {
  return run.status === "running" || (run.status === "stalled" && run.wakeAt !== undefined && run.wakeAt <= now);
}

/** Throws if another worker has taken the run over since this one got its fence. */
export function checkFence({ run }: Change, fence: number | undefined): void {
  if (fence !== undefined && run.fence !== fence) throw new Superseded();
}

/**
 * Takes a run over from whoever may have had it: a process that died, or a replica that only seems to have.
 * The claim is a commit. Its version becomes the run's fence, which every later commit of the worker must still find.
 */
export class Claims {
  readonly #core: Core;
  readonly #interrupted = new Set<string>();
  readonly #apart = pLimit(1);
  /** By run: the fences of claims whose first superstep is under way. */
  readonly #unproven = new Map<string, number>();

  constructor(core: Core) {
    this.#core = core;
  }

  /** The run was under way when the last process ended. */
  suspect(id: string): void {
    if (!this.#core.replicas.areMany) this.#interrupted.add(id);
  }

  /** Calls `begin` with the run's fence, unless the run has nothing to do or has to be parked. */
  async take<T>({ id, ...run }: Run, begin: (fence: number) => Promise<T>): Promise<T | undefined> {
    const { db, ledger, log, replicas } = this.#core;
    // A lone process has no rival, so only a recovery is worth the commit.
    if (!replicas.areMany && !this.#interrupted.delete(id)) return begin(run.fence);

    const next = await weighTry(runStore(db, id), Math.max(run.tries, replicas.areMany ? 0 : 1) + 1);
    const attempt = async (): Promise<T | undefined> => {
      const fence = await ledger.changeAsKnown(id, (change) => claim(change, next));
      if (next.parked) log.warn({ run: id, cause: CRASHES }, "A run has been parked");
      if (fence === undefined) return undefined;
      this.#unproven.set(id, fence);
      return begin(fence).finally(() => this.#unproven.delete(id));
    };
    return next.number >= APART_FROM && !next.parked ? this.#apart(attempt) : attempt();
  }

  /** The try is being cut short on purpose, which is not held against the step. */
  forgive(id: string): void {
    const fence = this.#unproven.get(id);
    if (fence !== undefined) this.#core.db.commit([forgiveTries(id, fence)]).catch(() => {});
  }
}

function claim(change: Change, next: Try): number | undefined {
  const { run } = change;
  if (!isDue(change)) return undefined;
  change.byDriver = true;
  run.fence = run.version;
  countTry(change, next);
  if (!next.parked) return run.fence;
  clearTries(change);
  change.stall({ cause: CRASHES, message: next.parked });
  return undefined;
}
