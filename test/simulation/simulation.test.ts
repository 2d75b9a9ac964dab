import { expect, test } from "vitest";
import { simulate } from "./launch.js";

test("a few histories break no promise", async () => {
  const { failures, coverage } = await simulate({ histories: 6 });
  expect(failures).toEqual([]);
  expect(Object.keys(coverage)).toEqual(expect.arrayContaining(["stops", "slack faults", "effects", "refusals"]));
});
