import type { Clock } from "./clock.js";

/**
 * Gives `work` a signal that aborts with `signal`, or after `ms`. On Node 20, `AbortSignal.any` will not do: it lets a
 * timeout signal be collected before it fires, and keeps a trace of every call for as long as `signal` lives.
 */
export async function withTimeLimit<T>(
  clock: Clock,
  ms: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const limited = new AbortController();
  const abort = (): void => limited.abort();
  const cancel = clock.after(ms, abort);
  signal?.addEventListener("abort", abort);
  try {
    return await work(limited.signal);
  } finally {
    cancel();
    signal?.removeEventListener("abort", abort);
  }
}
