import type { Money } from "../workflow/request.js";

/** Reads "500 USD" or "EUR 99.50". Separators for thousands are refused, since "1,500" reads two ways. */
export function parseMoney(text: string): Money | undefined {
  const words = text.trim().split(/\s+/);
  const value = words.find((word) => /^\d+(?:\.\d{1,2})?$/.test(word));
  const currency = words.find((word) => /^[a-z]{3}$/i.test(word));
  return words.length === 2 && value && currency
    ? { value: Number(value), currency: currency.toUpperCase() }
    : undefined;
}

/** A change of currency counts as a rise, since the two cannot be compared. */
export function hasRisen(before: Money | undefined, after: Money | undefined): boolean {
  return after !== undefined && (before?.currency !== after.currency || after.value > before.value);
}
