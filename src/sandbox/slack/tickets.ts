import { randomUUID } from "node:crypto";
import type { Clock } from "../../runtime/clock.js";
import { ApiError } from "./errors.js";

interface Terms {
  lifetimeMs: number;
  uses: number;
  errors: { unknown: string; expired: string; spent: string };
}

export const TRIGGER: Terms = {
  lifetimeMs: 3000,
  uses: 1,
  errors: { unknown: "invalid_trigger_id", expired: "expired_trigger_id", spent: "exchanged_trigger_id" },
};

export const RESPONSE_URL: Terms = {
  lifetimeMs: 30 * 60_000,
  uses: 5,
  errors: { unknown: "invalid_url", expired: "expired_url", spent: "used_url" },
};

/** Never expires: a fake clock may leap any distance between asking for the address and connecting to it. */
export const SOCKET_URL: Terms = { ...RESPONSE_URL, lifetimeMs: Number.POSITIVE_INFINITY, uses: 1 };

/** Unguessable ids that work a few times, for a while. */
export class Tickets<T> {
  readonly #issued = new Map<string, { value: T; at: number; used: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly terms: Terms,
  ) {}

  issue(value: T): string {
    const id = randomUUID();
    this.#issued.set(id, { value, at: this.clock.now(), used: 0 });
    return id;
  }

  redeem(id: string): T {
    const { lifetimeMs, uses, errors } = this.terms;
    const ticket = this.#issued.get(id);
    if (!ticket) throw new ApiError(errors.unknown);
    if (ticket.used >= uses) throw new ApiError(errors.spent);
    if (this.clock.now() - ticket.at > lifetimeMs) throw new ApiError(errors.expired);
    ticket.used += 1;
    return ticket.value;
  }
}
