import { isStorageError } from "../store/database.js";
import type { Stall } from "../store/runs.js";
import { CountersignError, framesOf, messageOf } from "../workflow/errors.js";
import { GraphFault } from "../workflow/fault.js";
import { TaskFailure } from "./step/tasks.js";

export const STORAGE = "storage";

/** What an error that stopped a superstep means for the run. With `retryAt`, waiting may mend it. */
export function diagnose(error: unknown): { stall: Stall; retryAt?: number } {
  if (isStorageError(error)) {
    const message = `The run could not be saved (${messageOf(error)}). It goes on once the database works again.`;
    return { stall: { cause: STORAGE, message } };
  }
  if (error instanceof TaskFailure) {
    const { code: cause, message, node, effect, issue, retryAt } = error;
    return { stall: { cause, message, node, ...(effect && { effect, issue }) }, retryAt };
  }
  if (error instanceof CountersignError) {
    return {
      stall: { cause: error.code, message: error.message, ...(error instanceof GraphFault && { node: error.node }) },
    };
  }
  return { stall: { cause: "internal", message: `Countersign itself failed: ${messageOf(error)}` } };
}

/** For the log, which must not get the message: it can quote a draft. */
export function thrownAt(error: unknown): string | undefined {
  const root = rootOf(error);
  return root instanceof Error ? /^ {4}at (.*:\d+:\d+\)?)$/m.exec(framesOf(root) ?? "")?.[1] : undefined;
}

function rootOf(error: unknown): unknown {
  return error instanceof CountersignError && error.cause instanceof Error ? rootOf(error.cause) : error;
}
