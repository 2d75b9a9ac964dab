import type { WorkQueue } from "../../store/fleet.js";
import { detached } from "../../telemetry/context.js";
import { Slices } from "./slices.js";

/** Few, since a request on a new connection needs several turns before its ack. */
const BACKLOG_PER_TURN = 16;

/** Works on many keys at once, up to a limit, but never on one key twice at a time. */
export class Workers implements WorkQueue {
  readonly #limit: number;
  readonly #work: (key: string) => Promise<unknown>;
  readonly #active = new Map<string, Promise<void>>();
  readonly #again = new Set<string>();
  readonly #queued = new Set<string>();
  readonly #backlog = new Slices(BACKLOG_PER_TURN);
  #stopped = false;

  /** `work` must not reject. */
  constructor(limit: number, work: (key: string) => Promise<unknown>) {
    this.#limit = limit;
    this.#work = work;
  }

  offer(key: string): void {
    if (!this.#active.has(key) && !this.#queued.has(key)) this.#start(key, this.#backlog);
  }

  kick(key: string): void {
    this.#start(key);
  }

  #start(key: string, slices?: Slices): void {
    if (this.#stopped) return;
    if (this.#active.has(key)) this.#again.add(key);
    else if (this.#active.size >= this.#limit) this.#queued.add(key);
    else {
      const work = (): Promise<unknown> => detached(() => this.#work(key));
      this.#active.set(
        key,
        (slices?.next()?.then(work) ?? work()).then(() => this.#finished(key)),
      );
    }
  }

  get underWay(): Promise<void>[] {
    return [...this.#active.values()];
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.underWay);
  }

  #finished(key: string): void {
    this.#active.delete(key);
    if (this.#again.delete(key)) this.#queued.add(key);
    for (const next of this.#queued) {
      this.#queued.delete(next);
      this.#start(next, this.#backlog);
      break;
    }
  }
}
