import type { Clock } from "../../runtime/clock.js";
import type { Changes } from "./changes.js";
import type { Outcome, Parcel, Transport } from "./transport.js";
import type { Ack, SlackEvent } from "./types.js";

const ACK_DEADLINE_MS = 3000;
const RETRY_DELAYS_MS = [0, 60_000, 300_000];

export const NOT_ACKED: Ack = { acked: false, late: false };

/**
 * Sends payloads to the app and retries events. The deadline is on the injected clock, but a fake clock can leap past
 * it while an ack is on its way, so an ack is listened for during `patienceMs` of real time, and reported as late.
 */
export class Delivery {
  readonly #cancellations = new Set<() => void>();
  #closed = false;

  constructor(
    public transport: Transport,
    private readonly clock: Clock,
    private readonly changes: Changes,
    private readonly patienceMs: number,
  ) {}

  /** Commands, clicks and submissions get one try. */
  async send(parcel: Parcel): Promise<Ack> {
    return (await this.#try(parcel)).ack;
  }

  /** Resolves with the result of this attempt. Later ones follow by themselves until one is acked. */
  sendEvent(event: SlackEvent, firstAttempt = 0): Promise<Ack> {
    let done = false;
    const attempt = async (number: number, reason: string): Promise<Ack> => {
      let retrying = false;
      const retry = (why: string): void => {
        const delay = RETRY_DELAYS_MS[number];
        if (retrying || done || this.#closed || delay === undefined) return;
        retrying = true;
        if (delay === 0) void attempt(number + 1, why);
        else this.#after(delay, () => done || attempt(number + 1, why));
      };
      const cancelDeadline = this.#after(ACK_DEADLINE_MS, () => retry("http_timeout"));
      const parcel: Parcel = { type: "events_api", payload: event };
      const { outcome, ack } = await this.#try(number > 0 ? { ...parcel, retry: { attempt: number, reason } } : parcel);
      cancelDeadline();
      if (outcome.acked || outcome.final) done = true;
      else retry(outcome.reason);
      return ack;
    };
    return attempt(firstAttempt, "http_timeout");
  }

  close(): void {
    this.#closed = true;
    for (const cancel of this.#cancellations) cancel();
  }

  async #try(parcel: Parcel): Promise<{ outcome: Outcome; ack: Ack }> {
    const sentAt = this.clock.now();
    const listening = new AbortController();
    const giveUp = (): void => listening.abort();
    const timer = setTimeout(giveUp, this.patienceMs);
    this.#cancellations.add(giveUp);
    const outcome = await this.transport(parcel, listening.signal);
    this.#cancellations.delete(giveUp);
    clearTimeout(timer);
    this.changes.notify();
    return {
      outcome,
      ack: outcome.acked ? { ...outcome, late: this.clock.now() - sentAt > ACK_DEADLINE_MS } : NOT_ACKED,
    };
  }

  #after(ms: number, callback: () => void): () => void {
    const cancelTimer = this.clock.after(ms, () => {
      this.#cancellations.delete(cancel);
      callback();
    });
    const cancel = (): void => {
      this.#cancellations.delete(cancel);
      cancelTimer();
    };
    this.#cancellations.add(cancel);
    return cancel;
  }
}
