import { readFileSync, writeFileSync } from "node:fs";
import Sqlite from "better-sqlite3";

/** Fills the first page of a table and of its indexes with garbage, in a SQLite file that is not in use. */
export function spoilTable(path, table) {
  const db = new Sqlite(path);
  const size = db.pragma("page_size", { simple: true });
  const pages = db.prepare("SELECT rootpage FROM sqlite_schema WHERE tbl_name = ? AND rootpage > 0").pluck().all(table);
  db.close();
  const bytes = readFileSync(path);
  for (const page of pages) bytes.fill(0x41, (page - 1) * size, page * size);
  writeFileSync(path, bytes);
}
