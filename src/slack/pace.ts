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
  #slots: number[] = [];
  #pausedUntil = 0;
  #lastAppointment = 0;
  #askedAt = 0;

  constructor(allowance: Allowance) {
    this.#allowance = allowance;
  }

  nextSlot(now: number): number {
    this.#follow(now);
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

  pause(now: number, ms: number): void {
    this.#follow(now);
    this.#pausedUntil = Math.max(this.#pausedUntil, now + ms);
  }

  /** If the clock has been set back, all that is remembered goes back with it. */
  #follow(now: number): void {
    const jump = this.#askedAt - now;
    this.#askedAt = now;
    if (jump <= 0) return;
    this.#slots = this.#slots.map((slot) => slot - jump);
    this.#pausedUntil -= jump;
    this.#lastAppointment -= jump;
  }
}
