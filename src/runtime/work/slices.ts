import { setImmediate as nextTurn } from "node:timers/promises";

/** Spreads a long row of work over turns of the event loop, so that Slack's requests are answered in between. */
export class Slices {
  readonly #size: number;
  #taken = 0;
  #turn: Promise<void> | undefined;

  constructor(size: number) {
    this.#size = size;
  }

  /** What the next piece of work has to wait for, if anything. */
  next(): Promise<void> | undefined {
    if (++this.#taken <= this.#size) return this.#turn;
    this.#taken = 1;
    this.#turn = Promise.resolve(this.#turn).then(() => nextTurn());
    return this.#turn;
  }
}
