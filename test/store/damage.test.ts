import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { setMark } from "../../src/store/marks.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import { countersign } from "../cli/support.js";
import { spoilTable } from "../support/damage.js";
import { tempDir } from "../support/runtime.js";

async function ourFile() {
  const path = join(tempDir(), "runs.db");
  await openSqlite(path, "driver").close();
  return path;
}

test.each([
  ["a bad header", (bytes) => bytes.fill(0x41, 0, 100), /header is damaged.*DATABASE_URL.*countersign restore/],
  ["its end cut off", (bytes) => bytes.subarray(0, bytes.length / 2), /is damaged.*countersign restore/],
  ["garbage in its schema", (bytes) => bytes.fill(0x41, 100, 4096), /is damaged.*countersign restore/],
])("a file with %s is refused untouched, with what to do", async (_, spoil, advice) => {
  const path = await ourFile();
  const spoilt = spoil(readFileSync(path));
  writeFileSync(path, spoilt);
  expect(() => openSqlite(path, "driver")).toThrow(advice);
  expect(readFileSync(path).equals(spoilt)).toBe(true);
});

test.each([0, 1, 99])("another program's file, of its version %i, is refused untouched", (version) => {
  const path = join(tempDir(), "theirs.db");
  new Sqlite(path).exec(`CREATE TABLE runs (miles); PRAGMA user_version = ${version}`).close();
  const before = readFileSync(path);
  for (const role of ["driver", "visitor"]) expect(() => openSqlite(path, role)).toThrow("another program's SQLite");
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("a command that meets a damaged page says so in one line", async () => {
  const path = await ourFile();
  spoilTable(path, "runs");
  expect(await countersign("runs list", { env: { DATABASE_URL: path } })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/\ncountersign: The database at .* is damaged.*backup\.\n$/),
  });
});

test("the log shrinks again after a large write, and a probe leaves nothing behind", async () => {
  const path = await ourFile();
  const db = openSqlite(path, "driver");
  await db.commit([setMark("large".repeat(2 ** 21), 0)]);
  await db.probe();
  expect([await db.query("SELECT at FROM marks"), statSync(`${path}-wal`).size]).toEqual([[{ at: 0 }], 8 * 2 ** 20]);
  await db.close();
});
