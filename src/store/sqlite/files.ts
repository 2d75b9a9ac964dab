import { closeSync, existsSync, openSync, readSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { CountersignError } from "../../workflow/errors.js";
import { migrations } from "../migrations.js";
import { makePrivate } from "../private-files.js";
import { isBusy } from "./scrub.js";
import { refuseForeign } from "./trouble.js";

/** Where a database's header says whether it has a write-ahead log, and the value that means no. */
const JOURNAL_BYTE = 18;
const NO_LOG = 1;

/** The driver's lock, which the operating system frees however the process ends. `refusal` says why it was needed. */
export function takeLock(path: string, refusal: string): Sqlite.Database {
  const file = `${realpathSync(path)}-lock`;
  makePrivate(file);
  const lock = new Sqlite(file, { timeout: 0 });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
    return lock;
  } catch (cause) {
    lock.close();
    throw isBusy(cause) ? new CountersignError("database-in-use", refusal, { cause }) : cause;
  }
}

export function formatOf(db: Sqlite.Database): number {
  return db.pragma("user_version", { simple: true }) as number;
}

/** Opens a database so that closing it changes no byte. Another program's, or one of a newer format, is refused. */
export function openUntouched(path: string): Sqlite.Database {
  // On closing, a writable connection would fold in a log that it found, and a read-only one would leave one that it made.
  const db = new Sqlite(path, { fileMustExist: true, readonly: existsSync(`${realpathSync(path)}-wal`) });
  try {
    refuseForeign(db, path);
    if (formatOf(db) <= migrations.length) return db;
    const message = `${path} was written by a newer Countersign. Upgrade this one to open it.`;
    throw new CountersignError("database-too-new", message);
  } catch (error) {
    db.close();
    throw error;
  }
}

export function inspect<T>(path: string, read: (db: Sqlite.Database) => T): T {
  const db = openUntouched(path);
  try {
    return read(db);
  } finally {
    db.close();
  }
}

/**
 * Whether a backup has been copied over a database whose log is still there. SQLite would play that log into the
 * backup and ruin it. A backup's header says that it has no log, which gives the mix-up away.
 *
 * Closing a file drops all of a process's locks on it, so this must come before the process opens the database.
 */
export function hasForeignLog(path: string): boolean {
  if (!statSync(`${realpathSync(path)}-wal`, { throwIfNoEntry: false })?.size) return false;
  const [file, header] = [openSync(path, "r"), Buffer.alloc(JOURNAL_BYTE + 1)];
  try {
    readSync(file, header);
    return header[JOURNAL_BYTE] === NO_LOG;
  } finally {
    closeSync(file);
  }
}

/** The log is kept, since whoever moved the old database away may need it. */
export function setLogAside(path: string): void {
  const file = realpathSync(path);
  renameSync(`${file}-wal`, `${datedName(file, "replaced")}-wal`);
  rmSync(`${file}-shm`, { force: true });
}

/** A name beside the database that says what the file is and when it was made. */
export function datedName(path: string, what: string): string {
  return `${path}-${what}-${new Date().toISOString().replace(/[-:.]/g, "")}`;
}
