type Closer = () => unknown;

const LAUNCHER_CHECK_EVERY = 500;

/** A server's life: why it ends, and what has to be closed then. */
export class Lifetime {
  /** Resolves with the reason for a stop that was asked for. Rejects after `fail`. */
  readonly ended: Promise<string>;
  fail: (error: unknown) => void = () => {};
  readonly #closers: Closer[] = [];

  constructor(env: Record<string, string | undefined>) {
    this.ended = new Promise((resolve, reject) => {
      this.fail = reject;
      // These stay to the end: under npm, one Ctrl-C arrives twice, and the second must not cut the stop short.
      for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve(signal));
      if (env.npm_lifecycle_event) this.defer(whenOrphaned(() => resolve("npm has ended")));
    });
  }

  defer(closer: Closer): void {
    this.#closers.push(closer);
  }

  /** What was opened last is closed first. */
  async close(): Promise<void> {
    for (let closer = this.#closers.pop(); closer; closer = this.#closers.pop()) await closer();
  }
}

/** npm passes a signal on to the shell that it started us with. Some shells, Debian's among them, then die alone. */
function whenOrphaned(callback: () => void): Closer {
  const launcher = process.ppid;
  const timer = setInterval(() => process.ppid !== launcher && callback(), LAUNCHER_CHECK_EVERY);
  return () => clearInterval(timer);
}
