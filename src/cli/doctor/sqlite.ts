import { basename, join } from "node:path";
import type { Database } from "../../store/database.js";
import { inspectSqlite, type SqliteFiles, sqliteFiles } from "../../store/sqlite/inspect.js";
import { refuseReadOnly } from "../../store/sqlite/trouble.js";
import { type Examination, fault } from "./examination.js";

const MEGABYTE = 1_000_000;
const SPARE_BYTES = 100 * MEGABYTE;

const size = (bytes: number): string => `${Math.ceil(bytes / MEGABYTE).toLocaleString("en")} MB`;

/** All that is checked of SQLite alone. Gives the database, open for reading, if its runs can be read. */
export async function examineSqlite(exam: Examination, path: string): Promise<Database | undefined> {
  const files = sqliteFiles(path);
  // Opening a read-only database would leave read-only side files, which outlast the mending of its own mode.
  refuseReadOnly(join(files.folder, basename(path)));
  await exam.check("database files", () => checkModes(files));
  await exam.check("free space", () => checkSpace(files));
  if (!files.exists) {
    exam.note("database", "warning", `${path} does not exist. The first start makes it; else check DATABASE_URL.`);
    return undefined;
  }
  const { db, current } = inspectSqlite(path);
  exam.note("database", "ok", `${path} is sound.${current ? "" : " The next start brings its format up to date."}`);
  if (current) return db;
  await db.close();
  return undefined;
}

function checkModes({ exists, folder, shared }: SqliteFiles): string {
  if (shared.length > 0) fault(`Other users can open the database. Run: chmod 600 ${shared.join(" ")}`);
  return exists ? "They are writable, and private to their owner." : `They can be made under ${folder}.`;
}

/** An upgrade's backup and the erasing of runs each need room for a copy. */
export function checkSpace({ folder, bytes, freeBytes }: Pick<SqliteFiles, "folder" | "bytes" | "freeBytes">): string {
  const needed = bytes + SPARE_BYTES;
  if (freeBytes >= needed) return `${size(freeBytes)} are free.`;
  return fault(
    `Only ${size(freeBytes)} are free under ${folder}. Make room for ${size(needed)}, or move the database.`,
  );
}
