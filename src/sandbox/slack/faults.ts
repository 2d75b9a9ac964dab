export type Args = Record<string, unknown>;

export interface Fault {
  /** How many calls it strikes. By default, every one until it is cleared. */
  times?: number;
  when?(args: Args): unknown;
  /** Answer `{ ok: false, error }`. */
  error?: string;
  /** Answer with this HTTP status and a body that is not JSON. */
  status?: number;
  /** Answer 429 with this `Retry-After`, in seconds. */
  retryAfter?: number;
  /** Do the write even though `error` or `status` is answered. */
  written?: boolean;
  /** Drop the connection without an answer, before or after doing the write. */
  drop?: "before" | "after";
  /** Keep the caller waiting until `release`, before or after doing the write. */
  hold?: "before" | "after";
}

export interface FaultHandle {
  /** The calls it has struck so far. `slack.until(() => fault.hits)` waits for the first. */
  readonly hits: number;
  /** Spares later calls. Those already held stay held. */
  clear(): void;
  /** Clears it and lets the held calls go on. */
  release(): void;
}

type Armed = Fault & { method: string; hits: number; released: Promise<void> };

export class Faults {
  readonly #armed = new Set<Armed>();

  add(method: string, fault: Fault): FaultHandle {
    let letGo: () => void;
    const released = new Promise<void>((resolve) => {
      letGo = resolve;
    });
    const armed = { ...fault, method, hits: 0, released };
    const clear = (): void => void this.#armed.delete(armed);
    this.#armed.add(armed);
    return {
      get hits() {
        return armed.hits;
      },
      clear,
      release() {
        clear();
        letGo();
      },
    };
  }

  /** The oldest fault that matches this call, which is counted as a hit. */
  strike(method: string, args: Args): Armed | undefined {
    const fault = [...this.#armed].find(
      (one) => one.method === method && one.hits !== one.times && (!one.when || one.when(args)),
    );
    if (fault) fault.hits += 1;
    return fault;
  }
}
