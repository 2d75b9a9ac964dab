export interface Allowance {
  calls: number;
  perMs: number;
}

/** Slack's clock and ours do not tick together. */
const MARGIN = 1.02;
const FURTHEST_APPOINTMENT = 2 * 60_000;

/** Keeps one kind of call within its allowance. */
export class Pace {
  readonly #allowance: Allowance;
  /** When the latest calls were, or will be, made. */
  readonly #slots: number[] = [];
  #pausedUntil = 0;
  #lastAppointment = 0;

  constructor(allowance: Allowance) {
    this.#allowance = allowance;
  }

  nextSlot(now: number): number {
    const { calls, perMs } = this.#allowance;
    const oldest = this.#slots.length < calls ? undefined : this.#slots[0];
    return Math.max(now, this.#pausedUntil, oldest === undefined ? 0 : oldest + perMs * MARGIN);
  }

  take(slot: number): void {
    if (this.#slots.push(slot) > this.#allowance.calls) this.#slots.shift();
  }

  /** When a caller who cannot wait should come back. Callers are spread out, so that a backlog does not stampede. */
  appointment(now: number): number {
    const slot = this.nextSlot(now);
    const spaced = this.#lastAppointment + this.#allowance.perMs / this.#allowance.calls;
    this.#lastAppointment = Math.max(slot, Math.min(spaced, now + FURTHEST_APPOINTMENT));
    return this.#lastAppointment;
  }

  pauseUntil(time: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, time);
  }
}
