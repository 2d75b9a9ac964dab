import { backoff } from "../../workflow/duration.js";
import { StepError } from "../../workflow/errors.js";

/** Asking a service that is away costs it nothing, and people wait for its return to be noticed. */
const LONGEST_PAUSE_IN_OUTAGE = 60_000;
const OUTAGES = new Set(["slack-unreachable", "slack-token", "model-unreachable", "model-unavailable"]);

/** How long to wait after this many failures in a row, of which `error` is the latest. */
export function pauseAfter(error: unknown, failures: number, first = 1000): number {
  const pause = backoff(failures, first);
  if (!(error instanceof StepError && error.transient)) return pause;
  const longest = OUTAGES.has(error.code) ? Math.max(first, LONGEST_PAUSE_IN_OUTAGE) : pause;
  return Math.max(Math.min(pause, longest), error.retryAfterMs);
}
