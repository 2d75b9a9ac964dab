import type { ServerResponse } from "node:http";
import { badToken, type Caller } from "./caller.js";
import { stopping } from "./problem.js";

/** The requests that are being held open, so that a revocation or a stop can end them. */
export class Holds {
  readonly #open = new Map<AbortController, string>();
  readonly #closing: AbortSignal;

  constructor(closing: AbortSignal) {
    this.#closing = closing;
    closing.addEventListener("abort", () => {
      for (const hold of this.#open.keys()) hold.abort(stopping());
    });
  }

  /** Aborts when the client goes away, the server stops or the caller's token is revoked. */
  signalFor({ hash }: Caller, response: ServerResponse): AbortSignal {
    if (this.#closing.aborted || response.closed) return AbortSignal.abort(stopping());
    const hold = new AbortController();
    this.#open.set(hold, hash);
    response.once("close", () => {
      this.#open.delete(hold);
      hold.abort("closed");
    });
    return hold.signal;
  }

  /** The hashes of the tokens that hold a request open. */
  get holders(): Set<string> {
    return new Set(this.#open.values());
  }

  revoke(hash: string): void {
    for (const [hold, holder] of this.#open) if (holder === hash) hold.abort(badToken());
  }
}
