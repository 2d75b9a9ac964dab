import Sqlite from "better-sqlite3";
import { CountersignError } from "../../workflow/errors.js";
import type { SqlValue } from "../database.js";
import { setMark } from "../marks.js";
import { migrations } from "../migrations.js";
import { MOVED, markAsBackup } from "../restored.js";
import { formatOf, takeLock } from "./files.js";
import { openSqlite } from "./index.js";

export interface Table {
  name: string;
  columns: string[];
  rows(): Iterable<SqlValue[]>;
}

/** A database that is on its way to another. */
export interface Source {
  tables: Table[];
  /** From now on it is only a backup, and Countersign refuses to open it. */
  retire(now: number): void;
}

/** Nothing else can drive or change the file until `move` is over. One that has been retired can be moved again. */
export async function withSource<T>(path: string, move: (source: Source) => Promise<T>): Promise<T> {
  await upgradeFile(path);
  const lock = takeLock(path, `Countersign is running on ${path}. Stop it, then copy.`);
  let db: Sqlite.Database | undefined;
  try {
    db = new Sqlite(path);
    // The command line writes without the driver's lock.
    db.exec("PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
    return await move(sourceOf(db));
  } finally {
    db?.close();
    lock.close();
  }
}

async function upgradeFile(path: string): Promise<void> {
  try {
    await openSqlite(path, "visitor").close();
  } catch (error) {
    if (!(error instanceof CountersignError && error.code === "database-moved")) throw error;
  }
}

function sourceOf(db: Sqlite.Database): Source {
  if (formatOf(db) !== migrations.length)
    throw new CountersignError("database-moved", `An older Countersign has moved ${db.name}. Restore it first.`);
  const names = db
    .prepare<[], string>(
      "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name",
    )
    .pluck();
  return {
    tables: names.all().map((name) => {
      const select = db.prepare<[], SqlValue[]>(`SELECT * FROM "${name}"`).raw();
      return { name, columns: select.columns().map((column) => column.name), rows: () => select.iterate() };
    }),
    retire(now) {
      for (const { sql, params } of [markAsBackup(now), setMark(MOVED, now)]) db.prepare(sql).run(...params);
      db.exec("COMMIT");
    },
  };
}
