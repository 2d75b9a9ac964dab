export interface Allowance {
  calls: number;
  perMs: number;
}

/** All that is remembered of one kind of call. */
export interface PaceState {
  /** When the latest calls were, or will be, made. */
  slots: number[];
  pausedUntil: number;
  lastAppointment: number;
  askedAt: number;
}

/** Slack's clock and ours do not tick together. */
const MARGIN = 1.02;
const FURTHEST_APPOINTMENT = 2 * 60_000;
/** Less than this is the difference between two replicas' clocks, and no jump. */
const SMALLEST_JUMP = 2000;

export function freshPace(): PaceState {
  return { slots: [], pausedUntil: 0, lastAppointment: 0, askedAt: 0 };
}

/** Keeps one kind of call within its allowance. It changes the state that it is given. */
export class Pace {
  readonly #allowance: Allowance;
  readonly #state: PaceState;
  readonly #now: number;

  constructor(allowance: Allowance, state: PaceState, now: number) {
    this.#allowance = allowance;
    this.#state = state;
    this.#now = now;
    const jump = state.askedAt - now;
    state.askedAt = now;
    if (jump < SMALLEST_JUMP) return;
    // The clock has been set back, and all that is remembered goes back with it.
    state.slots = state.slots.map((slot) => slot - jump);
    state.pausedUntil -= jump;
    state.lastAppointment -= jump;
  }

  /** How long to wait for a turn. The turn is booked only if that is no longer than `patience`. */
  book(patience: number): { isBooked: boolean; wait: number } {
    const { calls, perMs } = this.#allowance;
    const [state, now] = [this.#state, this.#now];
    const oldest = state.slots.length < calls ? undefined : state.slots[0];
    const slot = Math.max(now, state.pausedUntil, oldest === undefined ? 0 : oldest + perMs * MARGIN);
    if (slot - now <= patience) {
      if (state.slots.push(slot) > calls) state.slots.shift();
      return { isBooked: true, wait: slot - now };
    }
    // Those who cannot wait are spread out, so that a backlog does not stampede.
    const spaced = state.lastAppointment + perMs / calls;
    state.lastAppointment = Math.max(slot, Math.min(spaced, now + FURTHEST_APPOINTMENT));
    return { isBooked: false, wait: state.lastAppointment - now };
  }

  pause(ms: number): void {
    this.#state.pausedUntil = Math.max(this.#state.pausedUntil, this.#now + ms);
  }
}
