import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { countersign } from "../cli/support.js";
import { newDatabase } from "../support/database.js";
import { tempDir } from "../support/runtime.js";
import { testSlack } from "../support/slack.js";

// Node lists there every CommonJS file that the process has loaded, by whichever way.
const loaded = () =>
  ["pg", "bullmq"].filter((name) =>
    Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes(join("node_modules", name, "/"))),
  );

test("pg is loaded only for PostgreSQL, and bullmq only to drive it", async () => {
  const t = await testSlack({ database: join(tempDir(), "runs.db") });
  await t.click(t.ben, await t.draft(), "Approve");
  for (const line of ["runs list", "doctor"]) await countersign(line, { env: { DATABASE_URL: t.database } });
  expect([t.published().length, loaded()]).toEqual([1, []]);

  const database = await newDatabase();
  await countersign("runs list", { env: { DATABASE_URL: database } });
  expect(loaded()).toEqual(["pg"]);
  await testSlack({ database });
  expect(loaded()).toEqual(["pg", "bullmq"]);
});
