import { open } from "node:fs/promises";
import { resolve } from "node:path";
import { sealRuns, type Verification, verifyDatabase, verifyExport } from "../../runtime/audit/index.js";
import { describeVerification } from "../../runtime/audit/verification.js";
import { CountersignError, messageOf } from "../../workflow/errors.js";
import { suggest } from "../../workflow/near-miss.js";
import { FLAG, misuse, parse, readArguments, TEXT } from "../arguments.js";
import { exportCommand } from "../audit/export.js";
import { visit } from "../runs/visit.js";
import { type Command, print, printJson } from "../shell.js";

const verify: Command = async (args, shell) => {
  const { values, positionals } = parse(args, { json: FLAG, sandbox: FLAG, seal: TEXT });
  const [file, extra] = positionals;
  if (extra !== undefined) throw misuse(`"${extra}" is one argument too many.`);
  const result =
    file === undefined
      ? await visit(shell, values, (_runtime, { db }) => verifyDatabase(db, values.seal))
      : await verifyFile(resolve(shell.cwd, file), values.seal);
  if (values.json) printJson(shell.stdout, result);
  else print(shell.stdout, ...describeVerification(result));
  return result.ok ? 0 : 1;
};

const seal: Command = async (args, shell) => {
  const options = readArguments(args, { sandbox: FLAG });
  const token = await visit(shell, options, (_runtime, { db, clock }) => sealRuns(db, clock));
  if (token) print(shell.stdout, token);
  else print(shell.stderr, "Nothing has been recorded yet, so there is no seal.");
  return 0;
};

const ACTIONS = new Map(Object.entries({ export: exportCommand, verify, seal }));

export const audit: Command = ([name, ...args], shell) => {
  const names = [...ACTIONS.keys()];
  if (name === undefined) throw misuse(`"audit" needs one of: ${names.join(", ")}.`);
  const action = ACTIONS.get(name);
  if (!action) throw misuse(`There is no command "audit ${name}". ${suggest(name, names)}`);
  return action(args, shell);
};

async function verifyFile(path: string, token?: string): Promise<Verification> {
  try {
    const file = await open(path);
    return await verifyExport(file.readLines(), token).finally(() => file.close());
  } catch (cause) {
    if (!(cause as NodeJS.ErrnoException).syscall) throw cause;
    throw new CountersignError("unreadable", `${path} cannot be read: ${messageOf(cause)}`, { cause });
  }
}
