import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { MODEL_URL } from "./model.js";
import { STRIPE_URL } from "./stripe.js";

/**
 * Gives this process the network, time and randomness of whichever history is under way. Client libraries take these
 * from globals, which is why the simulation has a process of its own.
 */
export async function surround(current) {
  Object.assign(process.env, {
    OPENAI_API_KEY: "simulated",
    OPENAI_BASE_URL: MODEL_URL,
    MODEL_STREAM: "false",
    STRIPE_SECRET_KEY: "sk_test_good",
    STRIPE_API_URL: STRIPE_URL,
  });
  const { default: Stripe } = await import("stripe");
  Stripe._platformFunctions.createDefaultHttpClient = () => Stripe.createFetchHttpClient();

  globalThis.fetch = (url, init) => current().network.fetch(new URL(url), init);
  Date.now = () => current().timeline.now;
  Math.random = () => current().noise.next();
  crypto.randomUUID = () => current().noise.uuid();
  globalThis.crypto.randomUUID = crypto.randomUUID;
  syncBuiltinESMExports();

  globalThis.setTimeout = (callback, ms = 0, ...args) => {
    const cancel = current().server.life.clock.after(ms, () => callback(...args));
    const timer = { cancel, ref: () => timer, unref: () => timer };
    return timer;
  };
  globalThis.clearTimeout = (timer) => timer?.cancel?.();
  const timedOut = new DOMException("The operation timed out.", "TimeoutError");
  AbortSignal.timeout = (ms) => {
    const control = new AbortController();
    setTimeout(() => control.abort(timedOut), ms);
    return control.signal;
  };
}
