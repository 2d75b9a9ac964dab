import { randomBytes } from "node:crypto";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { countersign } from "../cli/support.js";
import { columnsOf, newDatabase, newPostgres, sql } from "../support/database.js";
import { announcements, tempDir, testRuntime } from "../support/runtime.js";
import { testSlack, textOf } from "../support/slack.js";

const newFile = () => join(tempDir(), "runs.db");
const copy = (file, url) => countersign(["db", "copy", file], { env: { DATABASE_URL: url } });
const runsIn = async (database) => (await sql(database, "SELECT id FROM runs")).length;

/** A stopped SQLite installation with one run that waits. */
async function stopped() {
  const t = await testRuntime([announcements().flow], { database: newFile() });
  const run = await t.start("launch");
  await t.runtime.close();
  return Object.assign(t, { run });
}

test("a review posted on SQLite is approved on its old card after the copy, and published once", async () => {
  const t = await testSlack({ database: newFile() });
  await t.click(t.ben, await t.draft("finished"), "Approve");
  await t.reply(t.ben, await t.draft("pending"), "shorter");
  const [card, file, seal] = [t.card(), t.database, await t.runtime.sealAudit()];
  await t.stop();

  const url = await newPostgres();
  const result = await countersign(["db", "copy", "--to", url], { env: { DATABASE_URL: file } });
  expect(result).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/ 2 {2}runs\n.*Verified/s) });
  await expect(t.start()).rejects.toThrow("has been copied to PostgreSQL");

  t.database = url;
  await t.start();
  await t.click(t.ben, card, "Approve");
  expect(t.published()).toEqual([expect.stringContaining("number 1"), expect.stringContaining("number 3")]);
  expect([t.cards().length, t.card().ts, textOf(t.card())]).toEqual([2, card.ts, expect.stringContaining("Approved")]);
  expect(await t.runtime.verifyAudit({ seal })).toMatchObject({ ok: true, runs: 2 });
});

test("every table arrives as it was, in however many batches, and the triggers work afterwards", async () => {
  const t = await stopped();
  await t.sql("DELETE FROM unsealed");
  await t.sql(
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 4000)
     INSERT INTO records SELECT 'things', n, IIF(n % 1000 = 0, hex(zeroblob(600000)), '') || ? FROM numbers`,
    `"é😀\\\n'`,
  );
  const tables = new Set((await columnsOf(t.database)).map(({ table_name }) => table_name));
  async function rowsOf(database) {
    const rows = {};
    for (const table of tables)
      rows[table] = (await sql(database, `SELECT * FROM ${table}`)).map((row) => JSON.stringify(row)).sort();
    return rows;
  }
  const [before, url] = [await rowsOf(t.database), await newPostgres()];
  expect((await copy(t.database, url)).code).toBe(0);
  expect(await rowsOf(url)).toEqual(before);

  await (await testRuntime([announcements().flow], { database: url })).answer(t.run.requests[0], "approve");
  expect(await sql(url, "SELECT run_id FROM unsealed")).toEqual([{ run_id: t.run.id }]);
});

test("a file that is being driven, and a target that has been used, are refused", async () => {
  const t = await testRuntime([announcements().flow], { database: newFile() });
  await t.start("launch");
  const url = await newDatabase();
  expect((await copy(t.database, url)).stderr).toContain("Stop it, then copy");
  await t.runtime.close();
  await testRuntime([], { database: url });
  expect(await copy(t.database, url)).toMatchObject({ code: 1, stderr: expect.stringContaining("is not empty") });
  expect(await runsIn(url)).toBe(0);
  await t.restart();
});

test.each([
  ["the server refuses a row", (url) => sql(url, "ALTER TABLE runs ADD CHECK (step < 0)"), "violates check"],
  [
    "a row reads back differently",
    (url) => sql(url, "ALTER TABLE runs ALTER title TYPE char(99)"),
    "read back from runs",
  ],
  [
    "a key is too long",
    (_, file) => sql(file, "INSERT INTO records VALUES ('things', ?, '1')", randomBytes(3000).toString("hex")),
    'too long for PostgreSQL.*"records_pkey"',
  ],
])("if %s, the target stays empty and the file goes on as before", async (_, spoil, problem) => {
  const [t, url] = [await stopped(), await newDatabase()];
  await spoil(url, t.database);
  const { code, stderr } = await copy(t.database, url);
  expect([code, stderr]).toEqual([1, expect.stringMatching(`${problem}.*Nothing has changed`)]);
  expect(await sql(url, "SELECT 1 FROM audit")).toEqual([]);
  await t.restart();
  expect(await t.answer(t.run.requests[0], "approve")).toMatchObject({ status: "completed" });
});

test("after the copy, the file serves only as a backup, whose runs are held", async () => {
  const t = await stopped();
  await copy(t.database, await newDatabase());
  const cli = (...args) => countersign(args, { env: { DATABASE_URL: t.database } });
  expect((await cli("runs", "cancel", t.run.id)).stderr).toContain("has been copied to PostgreSQL");
  expect((await cli("doctor")).stdout).toMatch(/FAILED +database: .*has been copied to PostgreSQL/);

  const again = await newDatabase();
  expect((await copy(t.database, again)).code).toBe(0);
  renameSync(t.database, `${t.database}.old`);
  expect((await cli("restore", `${t.database}.old`)).code).toBe(0);
  for (const database of [again, t.database]) {
    const { runtime } = await testRuntime([announcements().flow], { database });
    expect((await runtime.getRun(t.run.id)).stall.cause).toBe("restored");
  }
});

test("a record that does not verify is copied as it is, and the exit code says so", async () => {
  const [t, url] = [await stopped(), await newDatabase()];
  await t.sql("UPDATE audit SET actor = 'cy'");
  expect(await copy(t.database, url)).toMatchObject({ code: 1, stdout: expect.stringContaining("does not verify") });
  expect(await runsIn(url)).toBe(1);
});

test("wrong arguments are refused, and no address is repeated", async () => {
  const url = Object.assign(new URL(await newDatabase()), { password: "hunter2" }).href;
  for (const line of ["db", "db copy", `db copy ${url}`, `db copy a.db ${url}`, `db ${url}`, "db copy --to b.db"])
    expect(await countersign(line)).toMatchObject({ code: 2, stderr: expect.not.stringContaining("hunter2") });
  expect((await copy("none.db", url)).stderr).toContain("There is no database at");
});
