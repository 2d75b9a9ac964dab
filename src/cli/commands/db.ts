import { resolve } from "node:path";
import { verifyDatabase } from "../../runtime/audit/index.js";
import { describeVerification } from "../../runtime/audit/verification.js";
import { isPostgres, openDatabase } from "../../store/open.js";
import { copyToPostgres } from "../../store/postgres/copy.js";
import { withSource } from "../../store/sqlite/move.js";
import { misuse, parse, TEXT } from "../arguments.js";
import { databasePath } from "../environment.js";
import { type Command, print, type Shell } from "../shell.js";

export const db: Command = async ([action, ...args], shell) => {
  if (action !== "copy") throw misuse('"db" has one command: copy.');
  const { file, url } = endsOf(args, shell);
  const { stdout } = shell;
  await withSource(file, (source) =>
    copyToPostgres(source, url, Date.now(), (table, rows) => print(stdout, `${String(rows).padStart(10)}  ${table}`)),
  );
  print(stdout, `Copied ${file} to PostgreSQL, and read every row back. Countersign will not open the file again.`);

  const copy = await openDatabase(url, "visitor");
  const verification = await verifyDatabase(copy).finally(() => copy.close());
  print(
    stdout,
    ...describeVerification(verification),
    verification.ok
      ? "Start Countersign with DATABASE_URL set to the PostgreSQL address."
      : "The copy is complete and can be used, but it holds what the file held, and that does not verify.",
  );
  return verification.ok ? 0 : 1;
};

/** DATABASE_URL stands for whichever end it names. No argument is repeated in an error, since it may hold a password. */
function endsOf(args: string[], { cwd, env }: Shell): { file: string; url: string } {
  const { values, positionals } = parse(args, { to: TEXT });
  const configured = databasePath(env);
  const url = values.to ?? configured;
  if (positionals.length > 1 || positionals.some(isPostgres) || !isPostgres(url))
    throw misuse('"db copy" takes one SQLite file, and a postgres:// address in DATABASE_URL or after --to.');
  return { file: resolve(cwd, positionals[0] ?? (isPostgres(configured) ? databasePath({}) : configured)), url };
}
