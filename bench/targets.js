import { rounded } from "./measure.js";

const target = (sign, holds) => (what, limit, unit, measured) => ({
  what,
  target: `${sign} ${rounded(limit)}${unit}`,
  measured: Number.isFinite(measured) ? `${rounded(measured)}${unit}` : "not measured",
  holds: Number.isFinite(measured) ? (holds(measured, limit) ? "yes" : "NO") : "unknown",
});

export const atLeast = target("≥", (measured, limit) => measured >= limit);
export const atMost = target("≤", (measured, limit) => measured <= limit);
export const under = target("<", (measured, limit) => measured < limit);
