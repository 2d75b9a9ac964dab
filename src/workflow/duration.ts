import ms, { type StringValue } from "ms";
import { z } from "zod";
import { CountersignError } from "./errors.js";

/** Milliseconds, or a number with a unit: "30s", "4h", "7 days". */
export type Duration = number | `${number}${string}`;

export const DAY = 24 * 60 * 60_000;

/** `ms` reads a bare "24" as milliseconds and "1M" as a minute, which is hardly what their writers meant. */
const IN_DOUBT = /(?:^|[^A-Za-z])M?$/;

export function milliseconds(duration: number | string): number {
  const value =
    typeof duration === "number" ? duration : IN_DOUBT.test(duration) ? Number.NaN : ms(duration as StringValue);
  if (Number.isFinite(value) && value >= 0) return value;
  throw new CountersignError("bad-duration", `"${duration}" is not a duration. Write it like 30s, 15min, 4h or 7d.`);
}

/** How long runs are kept. What is erased cannot be brought back, so "6m" is not taken for minutes. */
export const Retention = z.custom<unknown>(
  (given) => !/\d\s*m\s*$/i.test(String(given)),
  "written like 180d or 30min, since m alone may mean months",
);

const LONGEST_BACKOFF = 10 * 60_000;

/** The pause after a given number of failures: it doubles each time, up to ten minutes. */
export function backoff(failures: number, first = 1000): number {
  return Math.min(first * 2 ** Math.min(failures - 1, 30), Math.max(first, LONGEST_BACKOFF));
}
