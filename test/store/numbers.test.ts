import { expect, test } from "vitest";
import { setMark } from "../../src/store/marks.js";
import { connect, newDatabase } from "../support/database.js";

test("any number can be looked for", async () => {
  const db = await connect(await newDatabase(), "driver");
  await db.commit([setMark("one", 1)]);
  const isLater = async (than) => (await db.query("SELECT 1 FROM marks WHERE at > ?", [than])).length === 1;
  const numbers = [Number.NaN, Number.POSITIVE_INFINITY, 1e30, 1.5, 0.5, -1e30];
  expect(await Promise.all(numbers.map(isLater))).toEqual([false, false, false, false, true, true]);
});
