import { setImmediate as nextTurn } from "node:timers/promises";

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
export const START = Date.parse("2030-01-07T09:00:00Z");
const POLLS_IN_A_LULL = 5;
const LONGEST_FRENZY = 20_000;

export const never = () => new Promise<never>(() => {});

/** Simulated time. It moves only when the process has nothing left to do, so the order of events follows from the seed. */
export class Timeline {
  now = START;
  #timers = [];
  #lull = { pause: SECOND, end: 0 };

  after(ms: number, callback: () => void) {
    const timer = { at: this.now + Math.max(0, ms), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => {
      const index = this.#timers.indexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  }

  /** The clock of something that can die, after which none of its timers fire. */
  clock(owner = { dead: false }) {
    const after = (ms, callback) => this.after(ms, () => owner.dead || callback());
    return {
      now: () => this.now,
      // A poll a second would be all the cost of a quiet day. Timers may be late, so in a long lull that one is.
      after: (ms, callback) =>
        after(ms === SECOND ? Math.max(ms, Math.min(this.#lull.pause, this.#lull.end - this.now)) : ms, callback),
      sleep: (ms, signal?) =>
        new Promise<void>((resolve, reject) => {
          signal?.throwIfAborted();
          const abort = () => reject(signal.reason);
          signal?.addEventListener("abort", abort, { once: true });
          after(ms, () => {
            signal?.removeEventListener("abort", abort);
            resolve();
          });
        }),
    };
  }

  async pass(ms: number) {
    const end = this.now + ms;
    this.#lull = { pause: Math.ceil(ms / POLLS_IN_A_LULL), end };
    await settle();
    for (let fired = 0; this.#timers[0]?.at <= end; fired++) {
      if (fired > LONGEST_FRENZY) throw new Error("Timers keep firing, and time hardly moves.");
      const { at, callback } = this.#timers.shift();
      this.now = at;
      callback();
      await settle();
    }
    this.now = end;
  }
}

async function settle() {
  for (let turns = 0; turns < LONGEST_FRENZY; turns++) {
    await nextTurn();
    if (!process.getActiveResourcesInfo().includes("Immediate")) return;
  }
  throw new Error("The process keeps working, and never comes to rest.");
}
