import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { pathOf } from "../../scripts/postgres.js";
import { cli } from "../support/backups.js";
import { newPostgres } from "../support/database.js";
import { tempDir } from "../support/runtime.js";
import { testSlack } from "../support/slack.js";

const run = (program, ...args) => promisify(execFile)(pathOf(program), args);

test("after pg_restore and restore --hold, a run that has published since does not do so again, and the others go on", async () => {
  const t = await testSlack();
  const [approved, untouched] = [await t.draft("approved since"), await t.draft("untouched")];
  const dump = join(tempDir(), "dump");
  t.clock.advance("1m");
  await run("pg_dump", "--format=custom", "--file", dump, t.database);
  await t.click(t.ben, approved, "Approve");
  await t.stop();

  t.database = await newPostgres();
  await run("pg_restore", "--exit-on-error", "--dbname", t.database, dump);
  expect((await cli(t, "restore", dump)).stderr).toContain("restore --hold");
  expect(await cli(t, "restore", "--hold")).toMatchObject({ code: 0, stdout: expect.stringContaining("held: 2.") });
  await t.start();
  const held = () => t.runtime.listStalled();
  const found = [{ cause: "restored", message: expect.stringContaining("card now says “Approved”") }];
  await vi.waitFor(async () => expect(await held()).toMatchObject(found), 60_000);

  await t.reply(t.chloe, approved, "approve");
  expect(t.lastNote(t.chloe)).toContain("held until an admin");
  await t.click(t.ben, untouched, "Approve");

  const { id } = (await held())[0].run;
  await t.runtime.release(id, { by: "admin" });
  await t.after("1m");
  await t.click(t.ben, t.cards()[0], "Approve");
  expect(await t.runtime.getRun(id)).toMatchObject({ status: "completed" });
  expect(t.published()).toEqual([expect.stringContaining("number 1"), expect.stringContaining("number 2")]);
  expect(await t.runtime.verifyAudit()).toMatchObject({ ok: true, runs: 2 });
});
