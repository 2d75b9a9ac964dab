import { randomUUID } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fsyncSync,
  linkSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { CountersignError, messageOf } from "../../workflow/errors.js";
import { makePrivate } from "../private-files.js";
import { LAST_ACTIVITY, MOVED, markAsBackup } from "../restored.js";
import { datedName, formatOf, hasForeignLog, inspect, takeLock } from "./files.js";

const JOURNALS = ["-wal", "-journal"];

/** Copies a database as it is at one moment, while others go on writing. The file appears whole or not at all. */
export function backUp(path: string, target: string, now: number): void {
  const own = [...JOURNALS, "-shm", "-lock"].map((suffix) => path + suffix);
  if (existsSync(target) || own.includes(target))
    throw new CountersignError("exists", `${target} is taken, and a backup replaces nothing. Choose another name.`);
  failingAs(`${path} cannot be backed up to ${target}`, () =>
    withCopy(path, target, now, (copy) => duplicate(copy, target)),
  );
}

/** Puts a checked copy of `source` in the database's place. Returns where the database that was there is kept. */
export function restoreFile(source: string, path: string): string | undefined {
  if (!existsSync(source)) throw new CountersignError("no-backup", `There is no file ${source}.`);
  if (existsSync(path) && realpathSync(source) === realpathSync(path))
    throw new CountersignError("same-file", `${source} is the database itself. To hold its runs: restore --hold`);
  const owner = statSync(path, { throwIfNoEntry: false })?.uid;
  if (owner !== undefined && owner !== (process.geteuid?.() ?? owner)) {
    const message = `${path} belongs to another user, who could not open it afterwards. Restore it as that user.`;
    throw new CountersignError("database", message);
  }
  return failingAs(`${source} cannot be restored`, () => {
    // SQLite's own error would not say that it is a matter of permissions.
    accessSync(source, constants.R_OK);
    const file = existsSync(path) ? realpathSync(path) : path;
    return withCopy(source, file, undefined, (copy) => {
      makePrivate(file);
      const lock = takeLock(file, `Countersign is running on ${path}. Stop it, then restore.`);
      try {
        return swap(copy, file);
      } finally {
        lock.close();
      }
    });
  });
}

/** Wherever this is cut short, the old database is whole or the new one is there: `hasForeignLog` sees to the rest. */
function swap(copy: string, file: string): string | undefined {
  const kept = datedName(file, "replaced");
  const parts = ["", ...JOURNALS].filter((suffix) => statSync(file + suffix, { throwIfNoEntry: false })?.size);
  for (const suffix of parts) duplicate(file + suffix, kept + suffix);
  rmSync(`${file}-journal`, { force: true });
  renameSync(copy, file);
  for (const suffix of ["-wal", "-shm"]) rmSync(file + suffix, { force: true });
  return parts.includes("") ? kept : undefined;
}

/** Makes a copy beside `target`, marked as a backup, checked and on disk, for `place` to put where it belongs. */
function withCopy<T>(source: string, target: string, takenAt: number | undefined, place: (copy: string) => T): T {
  const copy = `${target}-partial-${randomUUID().slice(0, 8)}`;
  try {
    if (hasForeignLog(source)) throw new Error(`${source}-wal belongs to another database, so move it away`);
    inspect(source, (db) => {
      if (formatOf(db) === 0) throw new Error("it is not a Countersign database");
      makePrivate(copy);
      // One read transaction, which holds no writer up. Unlike a copy of pages, it leaves deleted content behind.
      db.prepare("VACUUM INTO ?").run(copy);
    });
    markAndCheck(copy, takenAt);
    flush(copy);
    const result = place(copy);
    // Windows cannot flush a folder.
    if (process.platform !== "win32") flush(dirname(target));
    return result;
  } finally {
    if (existsSync(copy)) rmSync(copy);
  }
}

function markAndCheck(copy: string, takenAt: number | undefined): void {
  const db = new Sqlite(copy);
  try {
    const { sql, params } = markAsBackup(takenAt ?? (db.prepare(LAST_ACTIVITY).pluck().get() as number));
    db.prepare(sql).run(...params);
    db.prepare("DELETE FROM marks WHERE name = ?").run(MOVED);
    const verdict = db.pragma("integrity_check(1)", { simple: true });
    if (verdict !== "ok") throw new Error(`it is damaged (${verdict})`);
  } finally {
    db.close();
  }
}

/** Unlike a rename, this never replaces what is there. */
function duplicate(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    // Some file systems have no links.
    copyFileSync(from, to, constants.COPYFILE_EXCL);
    flush(to);
  }
}

function flush(path: string): void {
  const file = openSync(path, process.platform === "win32" ? "r+" : "r");
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function failingAs<T>(what: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof CountersignError) throw cause;
    throw new CountersignError("backup", `${what}: ${messageOf(cause)}. Nothing has changed.`, { cause });
  }
}
