import { resolve } from "node:path";
import { holdRestoredRuns } from "../../runtime/hold.js";
import { backupTakenAt, LAST_ACTIVITY, markAsBackup } from "../../store/restored.js";
import { restoreFile } from "../../store/sqlite/backup.js";
import { readReplaced } from "../../store/sqlite/replaced.js";
import { listTokens } from "../../store/tokens.js";
import { FLAG, readArguments } from "../arguments.js";
import { carryOver } from "../backups/carry-over.js";
import { databaseFile } from "../backups/database-file.js";
import { operator, visit } from "../runs/visit.js";
import { type Command, print, type Shell } from "../shell.js";

export const restore: Command = async (args, shell) => {
  if (args.includes("--hold")) return holdRuns(shell, readArguments(args, { hold: FLAG, sandbox: FLAG }).sandbox);
  const { file, sandbox } = readArguments(args, { sandbox: FLAG }, ["file"]);
  const path = databaseFile(shell, sandbox);
  const replaced = restoreFile(resolve(shell.cwd, file), path);
  print(shell.stdout, `Restored ${file} to ${path}.${replaced ? ` What was there is kept as ${replaced}.` : ""}`);
  return holdRuns(shell, sandbox, replaced);
};

function holdRuns(shell: Shell, sandbox: boolean | undefined, replaced?: string): Promise<number> {
  return visit(shell, { sandbox }, async (_runtime, engine) => {
    const { db } = engine;
    const takenAt = (await backupTakenAt(db)) ?? (await db.query<{ at: number }>(LAST_ACTIVITY))[0]?.at ?? 0;
    await db.commit([markAsBackup(takenAt)]);
    const held = await holdRestoredRuns(engine);
    const since = replaced ? readReplaced(replaced, takenAt) : undefined;
    const carried = since ? await carryOver(engine, since, operator(shell)) : [];
    const tokens = (await listTokens(db)).map(({ name }) => name);
    print(
      shell.stdout,
      `Unfinished runs held: ${held}. Once started, the server releases those that Slack shows unchanged. For the rest: countersign runs list --stalled`,
      ...carried,
      ...(tokens.length > 0 ? [`Tokens that work now. Revoke any that should not: ${tokens.join(", ")}`] : []),
      "Refunds paid by hand since the backup are missing from the order book. Import a fresh order file before the next one.",
    );
    return 0;
  });
}
