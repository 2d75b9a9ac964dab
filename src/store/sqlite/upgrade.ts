import { rmSync } from "node:fs";
import type Sqlite from "better-sqlite3";
import { CountersignError, messageOf } from "../../workflow/errors.js";
import { backUp } from "./backup.js";
import { datedName, formatOf } from "./files.js";

/** Runs the migrations that a database lacks, all or none, after backing it up. The caller holds the driver's lock. */
export function upgrade(db: Sqlite.Database, steps: readonly string[]): void {
  const format = formatOf(db);
  if (format === steps.length) return;
  const backup = format > 0 ? datedName(db.name, `format-${format}`) : undefined;
  try {
    if (backup) backUp(db.name, backup, Date.now());
    db.transaction(() => {
      // Read again, since two processes may set up a new database at once.
      for (const step of steps.slice(formatOf(db))) db.exec(step);
      db.pragma(`user_version = ${steps.length}`);
    }).immediate();
  } catch (cause) {
    if (!backup) throw cause;
    // A service that is restarted again and again must not fill the disk with copies of what has not changed.
    rmSync(backup, { force: true });
    const message = `The database was not upgraded, and the release that wrote it still opens it. ${messageOf(cause)}`;
    throw new CountersignError("not-upgraded", message, { cause });
  }
}
