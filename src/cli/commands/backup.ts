import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { backUp } from "../../store/sqlite/backup.js";
import { CountersignError } from "../../workflow/errors.js";
import { FLAG, readArguments } from "../arguments.js";
import { databaseFile } from "../backups/database-file.js";
import { type Command, print } from "../shell.js";

export const backup: Command = async (args, shell) => {
  const { file, sandbox } = readArguments(args, { sandbox: FLAG }, ["file"]);
  const path = databaseFile(shell, sandbox);
  if (!existsSync(path))
    throw new CountersignError("no-database", `There is no database at ${path}, so there is nothing to back up.`);
  backUp(path, resolve(shell.cwd, file), Date.now());
  print(shell.stdout, `Backed up ${path} to ${file}, and checked the copy.`);
  return 0;
};
