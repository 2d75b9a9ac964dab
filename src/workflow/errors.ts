/** A failure whose message names the cause and the next step, and is safe to show to the people involved. */
export class CountersignError extends Error {
  override name = "CountersignError";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export interface StepErrorOptions extends ErrorOptions {
  /** Waiting may mend it, so the step is tried again unasked, at growing intervals. */
  transient?: boolean;
  /** How long the service asked us to wait. */
  retryAfterMs?: number;
  /** Inside `ctx.once`: the service certainly did nothing. Without it the outcome counts as unknown. */
  untouched?: boolean;
  /** Inside `ctx.once`: the service replays this failure for the key. Unless `lookup` finds it, a person decides. */
  keySpent?: boolean;
}

/** Thrown by a step to say why it failed and whether trying again can help. */
export class StepError extends CountersignError {
  override name = "StepError";
  readonly transient: boolean;
  readonly retryAfterMs: number;
  readonly untouched: boolean;
  readonly keySpent: boolean;

  constructor(code: string, message: string, options: StepErrorOptions = {}) {
    super(code, message, options);
    this.transient = options.transient ?? false;
    this.retryAfterMs = options.retryAfterMs ?? 0;
    this.untouched = options.untouched ?? false;
    this.keySpent = options.keySpent ?? false;
  }
}

/** Why work under way is called off: its run has ended, or the runtime is closing. The work itself has not failed. */
export class Stopped extends CountersignError {
  override name = "Stopped";
}

/** Unwinds an executor that waits for a person. The executor runs again, from the top, with the answer. */
export class Suspension extends Error {
  override name = "Suspension";
  override message = "This step is waiting for a person.";
}

/** Unwinds an executor because the runtime is closing. It is no failure: the executor runs again at the next open. */
export class Interruption extends Suspension {
  override name = "Interruption";
}

/** A person declined a question, or rejected a review, that a step asked for. Unless it is caught, it ends the run. */
export class Rejection extends Error {
  override name = "Rejection";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The stack without the message, which can quote a draft. */
export function framesOf({ stack = "", message }: Error): string | undefined {
  return stack
    .replace(message, "")
    .match(/^ {4}at .*$/gm)
    ?.join("\n");
}
