import type { SqlValue } from "../database.js";

/** PostgreSQL refuses a NUL in text, which JSON never holds raw, and a fraction of a millisecond in a time. */
export function acceptable(value: SqlValue): SqlValue {
  if (typeof value === "number") return Math.trunc(value);
  return value?.replaceAll("\0", "\uFFFD") ?? null;
}
