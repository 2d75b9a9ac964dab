import { existsSync, type Stats, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { CountersignError, messageOf } from "../../workflow/errors.js";
import type { Database, SqlValue } from "../database.js";
import { migrations } from "../migrations.js";
import { formatOf, hasForeignLog, openUntouched } from "./files.js";
import { refuseMoved, troubleOf } from "./trouble.js";

export interface SqliteFiles {
  /** The database's folder or, until that is made, the nearest one above it. */
  folder: string;
  exists: boolean;
  bytes: number;
  freeBytes: number;
  /** Those that others than their owner can open. */
  shared: string[];
}

/** Looks at the database's files without opening any. */
export function sqliteFiles(path: string): SqliteFiles {
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  if (!statSync(folder).isDirectory())
    throw new CountersignError("database", `${folder} is not a folder. Set DATABASE_URL to a path inside one.`);
  const files = ["", "-wal", "-shm"].flatMap((suffix) => {
    const stats = statSync(path + suffix, { throwIfNoEntry: false });
    return stats ? { name: path + suffix, stats } : [];
  });
  const { bavail, bsize } = statfsSync(folder);
  return {
    folder,
    exists: existsSync(path),
    bytes: files.reduce((sum, { stats }) => sum + stats.size, 0),
    freeBytes: bavail * bsize,
    shared: files.filter(({ stats }) => isShared(stats)).map(({ name }) => name),
  };
}

/** Windows has no such modes. */
export function isShared({ mode }: Stats): boolean {
  return process.platform !== "win32" && (mode & 0o077) !== 0;
}

/** Checks every page and opens the database for reading, with no lock and no migration. It is `current` if it needs none. */
export function inspectSqlite(path: string): { db: Database; current: boolean } {
  let db: Sqlite.Database | undefined;
  try {
    if (hasForeignLog(path))
      throw new CountersignError(
        "database",
        `${path} is a backup, beside the log of the database that it replaced. The next start sets that log aside.`,
      );
    db = openUntouched(path);
    db.pragma("query_only = ON");
    if (formatOf(db) > 0) refuseMoved(db);
    const verdict = db.pragma("quick_check(1)", { simple: true });
    if (verdict !== "ok") throw new Sqlite.SqliteError(String(verdict), "SQLITE_CORRUPT");
    return { db: reader(db), current: formatOf(db) === migrations.length };
  } catch (cause) {
    db?.close();
    if (cause instanceof CountersignError) throw cause;
    const message =
      troubleOf(cause, path)?.message ?? `${path} cannot be read (${messageOf(cause)}). Check DATABASE_URL.`;
    throw new CountersignError("database", message, { cause });
  }
}

function reader(db: Sqlite.Database): Database {
  const refuse = (): Promise<never> => Promise.reject(new Error("This database is open for reading only."));
  return {
    query: async <Row>(sql: string, params: SqlValue[] = []) => db.prepare(sql).all(...params) as Row[],
    commit: refuse,
    scrub: refuse,
    close: async () => void db.close(),
  };
}
