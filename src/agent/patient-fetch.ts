/** Node's fetch gives up by itself after this long without headers, or between two pieces of a body. */
const NODES_PATIENCE = 300_000;

/** A fetch that waits as long as the caller's own deadline allows. Undefined where Node's will do. */
export async function fetchLasting(timeoutMs: number): Promise<typeof fetch | undefined> {
  if (timeoutMs <= NODES_PATIENCE) return undefined;
  const undici = await import("undici");
  // Built on the global dispatcher, so that a proxy which is set there still applies.
  const dispatcher = undici
    .getGlobalDispatcher()
    .compose((dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler));
  const patient: typeof undici.fetch = (input, init) => undici.fetch(input, { ...init, dispatcher });
  return patient as unknown as typeof fetch;
}
