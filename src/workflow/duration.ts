import ms, { type StringValue } from "ms";
import { CountersignError } from "./errors.js";

/** Milliseconds, or a number with a unit: "30s", "4h", "7 days". */
export type Duration = number | `${number}${string}`;

export const DAY = 24 * 60 * 60_000;

export function milliseconds(duration: number | string): number {
  // `ms` reads a bare "24" as milliseconds, which is never what its writer meant.
  const value =
    typeof duration === "number" ? duration : /[a-z]$/i.test(duration) ? ms(duration as StringValue) : Number.NaN;
  if (Number.isFinite(value) && value >= 0) return value;
  throw new CountersignError("bad-duration", `"${duration}" is not a duration. Write it like 30s, 15m, 4h or 7d.`);
}

const LONGEST_BACKOFF = 10 * 60_000;

/** The pause after a given number of failures: it doubles each time, up to ten minutes. */
export function backoff(failures: number, first = 1000): number {
  return Math.min(first * 2 ** Math.min(failures - 1, 30), Math.max(first, LONGEST_BACKOFF));
}
