import { inspect } from "node:util";
import { isStorageError } from "../store/database.js";
import { CountersignError, messageOf } from "../workflow/errors.js";
import { BAD_USAGE, Misuse } from "./arguments.js";
import { loadEnvFile } from "./env-file.js";
import { commandIn, helpWith, overview } from "./help.js";
import { BUNDLED_HELP, PACKAGE, PACKAGE_ROOT } from "./package.js";
import { type Command, print, type Shell } from "./shell.js";
import { readTextFile } from "./text-file.js";

/** Each is loaded when it is called, so that a quick command does not wait for Bolt. */
const COMMANDS = new Map<string, () => Promise<Command>>([
  ["start", async () => (await import("./commands/start.js")).start],
  ["init", async () => (await import("./commands/init.js")).init],
  ["doctor", async () => (await import("./commands/doctor.js")).doctor],
  ["manifest", async () => (await import("./commands/manifest.js")).manifest],
  ["run", async () => (await import("./commands/run.js")).run],
  ["graph", async () => (await import("./commands/graph.js")).graph],
  ["runs", async () => (await import("./commands/runs.js")).runs],
  ["audit", async () => (await import("./commands/audit.js")).audit],
  ["backup", async () => (await import("./commands/backup.js")).backup],
  ["restore", async () => (await import("./commands/restore.js")).restore],
  ["db", async () => (await import("./commands/db.js")).db],
  ["ask", async () => (await import("./commands/ask.js")).ask],
  ["mcp", async () => (await import("./commands/mcp.js")).mcp],
  ["tokens", async () => (await import("./commands/tokens.js")).tokens],
  ["subcommands", async () => (await import("./commands/subcommands.js")).subcommands],
]);

/** Runs one command line and resolves with its exit code. */
export async function runCli(line: string[], shell: Shell): Promise<number> {
  const wantsHelp = line[0] === "help" || line.some(isHelpFlag);
  const words = (line[0] === "help" ? line.slice(1) : line).filter((word) => !isHelpFlag(word));
  const [name, ...args] = words;
  const load = COMMANDS.get(name ?? "");
  try {
    if (name === undefined || name === "--version") {
      print(shell.stdout, name ? PACKAGE.version : overview(readTextFile(PACKAGE_ROOT, BUNDLED_HELP)));
      return 0;
    }
    if (load && wantsHelp) {
      print(shell.stdout, helpWith(words));
      // A script takes 0 from "ask" for an approval.
      return name === "ask" ? 2 : 0;
    }
    loadEnvFile(shell);
    if (!load) {
      const { runSubcommand, explainSubcommand } = await import("./commands/subcommands.js");
      return await (wantsHelp ? explainSubcommand : runSubcommand)(words, shell, [...COMMANDS.keys()]);
    }
    const command = await load();
    return await command(args, shell);
  } catch (error) {
    const expected = error instanceof CountersignError;
    const message = expected || isStorageError(error) ? messageOf(error) : inspect(error);
    const pointer = error instanceof Misuse ? ` See countersign ${load ? `${commandIn(words)} ` : ""}--help.` : "";
    print(shell.stderr, `countersign: ${message}${pointer}`);
    return expected && error.code === BAD_USAGE ? 2 : 1;
  }
}

function isHelpFlag(word: string): boolean {
  return word === "--help" || word === "-h";
}
