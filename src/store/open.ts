import type { Database, OpenOptions, Role } from "./database.js";
import { openSqlite } from "./sqlite/index.js";

export function isPostgres(location: string): boolean {
  return /^postgres(?:ql)?:\/\//i.test(location);
}

/** Another kind of address, one in quotes, or a `~` that no shell has expanded would quietly become a new SQLite file. */
export function isLocation(location: string): boolean {
  return isPostgres(location) || !/^(?:[a-z][a-z\d+.-]+:|["'“‘~]|\w+=)|:\/\//i.test(location);
}

/** `location` is a SQLite file's path or a PostgreSQL address. Only the second loads `pg`. */
export async function openDatabase(location: string, role: Role, options?: OpenOptions): Promise<Database> {
  if (!isPostgres(location)) return openSqlite(location, role, options);
  return (await import("./postgres/index.js")).openPostgres(location, role, options);
}
