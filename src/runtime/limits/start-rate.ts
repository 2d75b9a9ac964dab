import type { Clock } from "../clock.js";

const MINUTE = 60_000;

export interface TooManyStarts {
  message: string;
  retryAfterSeconds: number;
}

/** Counts each requester's starts, in a minute that begins with the first of them. */
export class StartRate {
  readonly #clock: Clock;
  readonly #limit: number;
  /** Oldest first. */
  readonly #minutes = new Map<string, { since: number; starts: number }>();

  constructor(clock: Clock, limit: number) {
    this.#clock = clock;
    this.#limit = limit;
  }

  /** Counts a start, or says why it may not happen. */
  take(requester: string): TooManyStarts | undefined {
    const now = this.#clock.now();
    const isOver = ({ since }: { since: number }): boolean => now < since || now >= since + MINUTE;
    for (const [each, minute] of this.#minutes) {
      if (!isOver(minute)) break;
      this.#minutes.delete(each);
    }
    let minute = this.#minutes.get(requester);
    if (!minute || isOver(minute)) minute = { since: now, starts: 0 };
    this.#minutes.set(requester, minute);
    if (minute.starts++ < this.#limit) return undefined;
    const retryAfterSeconds = Math.ceil((minute.since + MINUTE - now) / 1000);
    const message = `Nothing was started: you have reached the limit of runs in a minute (limits.startsPerMinute is ${this.#limit}). Try again in ${retryAfterSeconds} s.`;
    return { message, retryAfterSeconds };
  }
}
