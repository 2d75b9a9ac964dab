import { resolve } from "node:path";
import { isPostgres } from "../../store/open.js";
import { CountersignError } from "../../workflow/errors.js";
import { databaseOf } from "../runs/visit.js";
import type { Shell } from "../shell.js";

export function databaseFile(shell: Shell, sandbox = false): string {
  const { path } = databaseOf(shell, sandbox);
  if (isPostgres(path)) {
    throw new CountersignError(
      "not-a-file",
      'This command is for SQLite. Back PostgreSQL up with pg_dump. After pg_restore, run "countersign restore --hold" before any server starts, or runs may pay and publish again.',
    );
  }
  return resolve(shell.cwd, path);
}
