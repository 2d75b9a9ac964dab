import type { Clock } from "../clock.js";

/** A step's timeout. It stands still while the step, or one nested in it, waits for its turn with the model. */
export class StepTimer {
  readonly #clock: Clock;
  readonly #ms: number;
  readonly #expire: () => void;
  readonly #outer: StepTimer | undefined;
  #left: number;
  #waits = 0;
  #stopped = false;
  #halt: () => void;

  constructor(clock: Clock, ms: number, expire: () => void, outer?: StepTimer) {
    this.#clock = clock;
    this.#ms = ms;
    this.#left = ms;
    this.#expire = expire;
    this.#outer = outer;
    this.#halt = this.#run();
  }

  stop(): void {
    this.#stopped = true;
    this.#halt();
  }

  /** Runs `call` once `queue` lets it. The call alone may not outlast the timeout, though others still wait. */
  async queued<T>(queue: (call: () => Promise<T>) => Promise<T>, call: () => Promise<T>): Promise<T> {
    const timers = this.#withOuter();
    let waiting = true;
    const endWait = (): void => {
      if (waiting) for (const timer of timers) timer.#resume();
      waiting = false;
    };
    for (const timer of timers) timer.#pause();
    return queue(async () => {
      endWait();
      const cancels = timers.map((timer) => this.#clock.after(timer.#ms, timer.#expire));
      try {
        return await call();
      } finally {
        for (const cancel of cancels) cancel();
      }
    }).finally(endWait);
  }

  #withOuter(): StepTimer[] {
    return this.#outer ? [this, ...this.#outer.#withOuter()] : [this];
  }

  #pause(): void {
    if (this.#waits++ === 0) this.#halt();
  }

  #resume(): void {
    if (--this.#waits === 0 && !this.#stopped) this.#halt = this.#run();
  }

  #run(): () => void {
    const since = this.#clock.now();
    const cancel = this.#clock.after(this.#left, this.#expire);
    return () => {
      cancel();
      // The clock can be set while the timer runs.
      this.#left = Math.min(this.#left, Math.max(0, this.#left - (this.#clock.now() - since)));
    };
  }
}
