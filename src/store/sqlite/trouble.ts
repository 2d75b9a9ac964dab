import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { CountersignError } from "../../workflow/errors.js";
import { MOVED } from "../restored.js";

/** A fault of the file or its disk, as opposed to one of a statement. */
export interface Trouble {
  /** What is wrong, and what to do. */
  message: string;
  /** Waiting will not mend it, and further writes could make it worse. */
  isDamage: boolean;
}

const RESTORE = 'Stop Countersign, move the file aside, and run "countersign restore FILE" with your latest backup.';
const READ_ONLY = "is read-only. Let the user that runs Countersign write to its folder and to the files in it.";

const ADVICE: Record<string, string> = {
  FULL: "cannot be written: its disk is full. Free some space, and work goes on by itself.",
  IOERR: "cannot be read or written. Check its disk for faults, for free space and for a quota.",
  BUSY: "is locked by another program, such as an open sqlite3 shell. End that program's transaction.",
  READONLY: READ_ONLY,
  CORRUPT: `is damaged. ${RESTORE}`,
  NOTADB: `cannot be opened: file is not a database, or its header is damaged. Check DATABASE_URL. If that is right: ${RESTORE}`,
};

export function troubleOf(error: unknown, path: string): Trouble | undefined {
  const kind = error instanceof Sqlite.SqliteError ? error.code.split("_")[1] : undefined;
  if (!kind || !ADVICE[kind]) return undefined;
  return { message: `The database at ${path} ${ADVICE[kind]}`, isDamage: kind === "CORRUPT" || kind === "NOTADB" };
}

/** SQLite would open such a file without a word, and fail at the first write. */
export function refuseReadOnly(path: string): void {
  for (const file of [dirname(path), path, `${path}-wal`, `${path}-shm`].filter((each) => existsSync(each))) {
    try {
      accessSync(file, constants.W_OK);
    } catch (cause) {
      throw new CountersignError("database", `The database at ${path} ${READ_ONLY}`, { cause });
    }
  }
}

/** A file is ours if it is still empty, or has the tables that every format has. */
export function refuseForeign(db: Sqlite.Database, path: string): void {
  const names = db.prepare("SELECT name FROM sqlite_schema").pluck().all();
  if (names.length === 0 || ["runs", "checkpoints", "audit"].every((table) => names.includes(table))) return;
  throw new CountersignError(
    "database-foreign",
    `${path} is another program's SQLite file, and was left as it is. Set DATABASE_URL to a file of Countersign's own.`,
  );
}

/** Its open reviews are also open on PostgreSQL, so each could pay or publish twice. */
export function refuseMoved(db: Sqlite.Database): void {
  if (!db.prepare("SELECT 1 FROM marks WHERE name = ?").get(MOVED)) return;
  throw new CountersignError(
    "database-moved",
    `${db.name} has been copied to PostgreSQL. Set DATABASE_URL to that database. To go back to this file, stop every replica, rename it, and run "countersign restore" with its new name.`,
  );
}
