import { setTimeout as delay } from "node:timers/promises";

/** Time, in milliseconds since 1970. Everything that waits is given one, so tests never have to. */
export interface Clock {
  now(): number;
  /** A pause in work under way. Rejects if the signal aborts first. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** A deadline or a poll: calls back once, unless the returned function is called first. */
  after(ms: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => delay(ms, undefined, { signal }),
  after(ms, callback) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};

/** Gives the time in microseconds, as a number that goes up with every call even if the clock does not. */
export function ticker(clock: Clock): () => number {
  let last = 0;
  return () => {
    last = Math.max(last + 1, Math.floor(clock.now()) * 1000);
    return last;
  };
}
