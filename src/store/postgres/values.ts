import type { SqlValue } from "../database.js";

const LARGEST = Number.MAX_SAFE_INTEGER;

/**
 * PostgreSQL refuses some of what SQLite takes: a NUL in text, which JSON never holds raw, a fraction of a
 * millisecond, a number beyond 64 bits, and NaN, which SQLite takes for NULL.
 */
export function acceptable(value: SqlValue): SqlValue {
  if (typeof value !== "number") return value?.replaceAll("\0", "\uFFFD") ?? null;
  return Number.isNaN(value) ? null : Math.min(Math.max(Math.trunc(value), -LARGEST), LARGEST);
}
