import { setTimeout as delay } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { CountersignError, messageOf } from "../../workflow/errors.js";

const CHECKPOINT_TRIES = 15;
const CHECKPOINT_WAIT_MS = 100;

export function isBusy(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY");
}

/**
 * `secure_delete` zeroes a row where it is now, but not the copies left behind when it moved between pages, nor those
 * in the write-ahead log. Only rebuilding the file and emptying the log removes them.
 */
export async function scrubFile(path: string): Promise<void> {
  // A connection of its own builds the new copy in a temporary file, where the main one would build it in memory.
  const db = new Sqlite(path, { fileMustExist: true });
  try {
    db.exec("VACUUM");
    await emptyLog(db);
  } catch (cause) {
    const message = `The content is deleted, but traces of it may be left in ${path} (${messageOf(cause)}). Forget the same runs again to remove them.`;
    throw new CountersignError("not-scrubbed", message, { cause });
  } finally {
    db.close();
  }
}

/** Writers are held up while a checkpoint waits for a reader, so it waits briefly and lets them in between tries. */
async function emptyLog(db: Sqlite.Database): Promise<void> {
  db.pragma(`busy_timeout = ${CHECKPOINT_WAIT_MS}`);
  for (let tries = 0; tries < CHECKPOINT_TRIES; tries++) {
    const isBlocked = db.pragma("wal_checkpoint(TRUNCATE)", { simple: true });
    if (!isBlocked) return;
    await delay(CHECKPOINT_WAIT_MS);
  }
  throw new Error("another program, such as a backup, is still reading the database");
}
