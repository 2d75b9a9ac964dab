import { expect, test } from "vitest";
import { cardOf, desk } from "./support.js";

// In a file of its own, because the client signs in once for the whole process.
test("a refused sign-in at Yahoo does not outlast its run", async () => {
  const t = await desk();
  t.yahoo.failing = { getcrumb: 429 };
  expect(cardOf(await t.research()).body).toContain("accounts could not be fetched");
  t.yahoo.failing = {};
  expect([cardOf(await t.research()).body, t.yahoo.count("getcrumb")]).toEqual([expect.stringContaining("25.0x"), 2]);
});
