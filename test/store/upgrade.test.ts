import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { migrations } from "../../src/store/migrations.js";
import { takeLock } from "../../src/store/sqlite/files.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import { upgrade } from "../../src/store/sqlite/upgrade.js";
import { tempDir } from "../support/runtime.js";

function firstFormat(name = "runs.db") {
  const path = join(tempDir(), name);
  writeFileSync(path, gunzipSync(readFileSync(new URL("formats/format-1/runs.db.gz", import.meta.url))));
  return path;
}

function open(path) {
  const db = new Sqlite(path);
  onTestFinished(() => db.close());
  return db;
}

const backupsOf = (path) => readdirSync(dirname(path)).filter((name) => /-(format|partial)-/.test(name));
const formatOf = (db) => db.pragma("user_version", { simple: true });
const count = (db, from) => db.prepare(`SELECT COUNT(*) FROM ${from}`).pluck().get();

test("a migration comes after a backup of the old format, which knows that it is one", () => {
  const db = open(firstFormat());
  upgrade(db, ["", "DELETE FROM tokens", "CREATE TABLE later (id TEXT)"]);
  expect([formatOf(db), count(db, "tokens"), count(db, "later")]).toEqual([3, 0, 0]);

  expect(backupsOf(db.name)).toEqual([expect.stringMatching(/^runs\.db-format-1-\d{8}T\d{9}Z$/)]);
  const backup = open(join(dirname(db.name), backupsOf(db.name)[0]));
  expect([formatOf(backup), count(backup, "tokens"), count(backup, "marks WHERE name = 'backup'")]).toEqual([1, 1, 1]);
  expect(count(db, "marks WHERE name = 'backup'")).toBe(0);
});

test("a migration that fails undoes those before it, and leaves no copy to fill the disk", () => {
  const path = firstFormat();
  const [before, db] = [readFileSync(path), open(path)];
  expect(() => upgrade(db, ["", "DELETE FROM tokens", "DROP TABLE missing"])).toThrow(/not upgraded.*missing/);
  db.close();
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(backupsOf(path)).toEqual([]);
});

test("nothing is migrated if the backup cannot be written", () => {
  // The backup's name is then too long for the file system.
  const db = open(firstFormat("r".repeat(220)));
  expect(() => upgrade(db, ["", "DELETE FROM tokens"])).toThrow(/not upgraded.*cannot be backed up/);
  expect([formatOf(db), count(db, "tokens")]).toEqual([1, 1]);
});

test("a command does not migrate under an older server, but does once that has stopped", async () => {
  const path = firstFormat();
  const server = takeLock(path, "");
  expect(() => openSqlite(path, "visitor")).toThrow("An older Countersign is running");
  expect([formatOf(open(path)), backupsOf(path)]).toEqual([1, []]);
  server.close();

  const visitor = openSqlite(path, "visitor");
  await openSqlite(path, "driver").close();
  await visitor.close();
  expect([formatOf(open(path)), backupsOf(path).length]).toEqual([migrations.length, 1]);
});

test.each(["driver", "visitor"])("a %s refuses a newer format untouched, with the log that a crash left", (role) => {
  const newer = open(firstFormat());
  newer.pragma(`user_version = ${migrations.length + 1}`);
  const crashed = join(tempDir(), "runs.db");
  for (const suffix of ["", "-wal"]) copyFileSync(newer.name + suffix, crashed + suffix);
  newer.close();

  for (const files of [[newer.name], [crashed, `${crashed}-wal`]]) {
    const contents = () => files.map((file) => readFileSync(file).toString("base64"));
    const before = contents();
    expect(() => openSqlite(files[0], role)).toThrow("written by a newer Countersign");
    expect(contents()).toEqual(before);
  }
});
