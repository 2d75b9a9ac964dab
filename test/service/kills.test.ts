import { expect, test } from "vitest";
import { killLoop } from "../endurance/kills.js";

test("eight kills under load lose nothing and repeat nothing", { timeout: 300_000 }, async () => {
  const { violations, totals } = await killLoop({ count: 8 });
  expect([violations, totals.kills, totals["runs stalled"]]).toEqual([[], 8, 0]);
  expect(Math.min(totals["with work under way"], totals.publications + totals.refunds)).toBeGreaterThan(0);
});
