import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import type { Clock } from "../runtime/clock.js";
import { checkOptions, Flag } from "../workflow/arguments.js";
import { type Duration, milliseconds } from "../workflow/duration.js";

export interface FakeClock extends Clock {
  /** Moves time on and fires what falls due, in order. */
  advance(duration: Duration): void;
}

export interface FakeClockOptions {
  start?: Date;
  /** By default a pause, such as a retry's backoff, takes no real time. With `false` it lasts until `advance`. */
  skipPauses?: boolean;
}

export function fakeClock(options: FakeClockOptions = {}): FakeClock {
  checkOptions("fakeClock()", options, { start: z.date().optional(), skipPauses: Flag.optional() });
  const { start = new Date("2030-01-07T09:00:00Z"), skipPauses = true } = options;
  let now = start.getTime();
  const timers = new Set<{ at: number; callback: () => void }>();

  function after(ms: number, callback: () => void): () => void {
    const timer = { at: now + ms, callback };
    timers.add(timer);
    return () => timers.delete(timer);
  }

  function advance(duration: Duration): void {
    now += milliseconds(duration);
    for (const timer of [...timers].filter(({ at }) => at <= now).sort((a, b) => a.at - b.at)) {
      if (timers.delete(timer)) timer.callback();
    }
  }

  async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
    const end = now + ms;
    await nextTurn(undefined, { signal });
    if (skipPauses) advance(Math.max(0, end - now));
    if (end <= now) return;
    await new Promise<void>((resolve, reject) => {
      after(end - now, resolve);
      signal?.addEventListener("abort", () => reject(signal.reason), { once: true });
    });
  }

  return { now: () => now, after, advance, sleep };
}
