import type { Clock } from "../../runtime/clock.js";

/** Lets a loop sleep until something has happened. A ring that comes while it is awake is not missed. */
export class Wakeup {
  readonly #clock: Clock;
  readonly #signal: AbortSignal;
  #rung = false;
  #wake = (): void => {};

  constructor(clock: Clock, signal: AbortSignal) {
    this.#clock = clock;
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#wake(), { once: true });
  }

  ring(): void {
    this.#rung = true;
    this.#wake();
  }

  /** False if the time ran out, or the signal aborted. */
  async within(ms: number): Promise<boolean> {
    if (!this.#rung && !this.#signal.aborted && ms > 0) {
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      await woken.then(this.#clock.after(ms, this.#wake));
    }
    const rung = this.#rung && !this.#signal.aborted;
    this.#rung = false;
    return rung;
  }
}
