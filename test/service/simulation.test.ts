import { expect, test } from "vitest";
import { GUARDS } from "../simulation/guards.js";
import { simulate } from "../simulation/launch.js";

test("histories break no promise, reach effects, and are the same when one is played alone", async () => {
  const { failures, coverage, traces } = await simulate({ seed: 101, histories: 40 });
  expect(failures).toEqual([]);
  expect(Object.keys(coverage.effects)).toEqual(expect.arrayContaining(["Stripe refund", "publication"]));
  expect(new Set(traces).size).toBe(40);
  expect((await simulate({ seed: 136, histories: 5 })).traces).toEqual(traces.slice(-5));
});

// Each stops at its first violation, which usually comes within a few dozen histories.
test.each(Object.entries(GUARDS))("without the guard %s, the simulation fails", async (without, { breaks }) => {
  const { failures } = await simulate({ histories: 400, without });
  expect(failures[0]?.violations).toContainEqual(expect.stringMatching(breaks));
  console.log(`Without ${without}, seed ${failures[0].seed} breaks: ${failures[0].violations.join("; ")}`);
});
