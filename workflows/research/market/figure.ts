import { z } from "zod";

const NOT_AVAILABLE = "n/a";

/** A row of the table. `basis` is its date, or why it is missing. */
export const Figure = z.object({ label: z.string(), value: z.string(), basis: z.string() });
export type Figure = z.output<typeof Figure>;

export function figure(label: string, value: string | undefined, basis: string | undefined, missing = ""): Figure {
  if (value === undefined) return { label, value: NOT_AVAILABLE, basis: missing };
  return { label, value, basis: basis ?? "undated" };
}

/** Undefined unless both are known and the divisor is above zero: a multiple of a loss means nothing. */
export function ratio(dividend: number | undefined, divisor: number | undefined): number | undefined {
  return dividend !== undefined && divisor !== undefined && divisor > 0 ? dividend / divisor : undefined;
}

export function positive(value: number | undefined): number | undefined {
  return value !== undefined && value > 0 ? value : undefined;
}

function format(options: Intl.NumberFormatOptions, unit = ""): (value: number | undefined) => string | undefined {
  const formatter = new Intl.NumberFormat("en-US", options);
  return (value) => (value === undefined ? undefined : formatter.format(value) + unit);
}

const decimals = (digits: number): Intl.NumberFormatOptions => ({
  minimumFractionDigits: digits,
  maximumFractionDigits: digits,
});

export const percent = format({ style: "percent", ...decimals(1) });
export const change = format({ style: "percent", signDisplay: "exceptZero", ...decimals(1) });
export const multiple = format(decimals(1), "x");
export const large = format({ notation: "compact", compactDisplay: "long", maximumSignificantDigits: 4 });
const [usual, tiny] = [format(decimals(2)), format({ maximumSignificantDigits: 4, minimumSignificantDigits: 2 })];
export const price = (value: number): string | undefined => (value < 1 ? tiny : usual)(value);
