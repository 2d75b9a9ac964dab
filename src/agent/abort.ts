import { setMaxListeners } from "node:events";

/** Stops waiting for work that takes no signal itself. */
export function unlessAborted<T>(pending: T | Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    Promise.resolve(pending)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

/**
 * For libraries that never remove their abort listener: `work` gets a signal of its own, which follows these while it
 * runs. One from `AbortSignal.any` will not do, since Node keeps that for ever once it has a listener.
 */
export async function withOwnSignal<T>(signals: AbortSignal[], work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const own = new AbortController();
  const abort = (): void => own.abort(signals.find(({ aborted }) => aborted)?.reason);
  setMaxListeners(0, ...signals);
  for (const signal of signals) {
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
  }
  try {
    return await work(own.signal);
  } finally {
    for (const signal of signals) signal.removeEventListener("abort", abort);
  }
}
