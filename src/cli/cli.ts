import { inspect } from "node:util";
import { isStorageError } from "../store/database.js";
import { CountersignError, messageOf } from "../workflow/errors.js";
import { BAD_USAGE } from "./arguments.js";
import { loadEnvFile } from "./env-file.js";
import { BUNDLED_HELP, PACKAGE, PACKAGE_ROOT } from "./package.js";
import { type Command, print, type Shell } from "./shell.js";
import { readTextFile } from "./text-file.js";

const help = (bundled = ""): string => `Countersign: AI workflows that people sign off in Slack.

Usage: countersign COMMAND

  start [--sandbox]          Run the Slack app. With no SLACK_* variables, run the sandbox
  init                       Set this folder up, with a workflow of your own and its test
  doctor [--json]            Check the set-up, and say how to mend what is wrong
  manifest [--url URL]       Print the Slack app's manifest; with a URL, for HTTP mode
  run NAME [INPUT]           Rehearse a workflow here, answering its reviews yourself
  graph NAME [--dot]         Print a workflow as a Mermaid or Graphviz diagram

  runs list [--status S] [--stalled] [--limit N]
  runs show ID               A run, its open requests and its audit trail
  runs retry ID [--repeat-effect]
  runs cancel ID
  runs release ID            Let a run go on that is held after a restore
  runs checkpoints ID
  runs resume ID --from N [--repeat-effects]
  runs forget ID...          Erase the content of ended runs for good

  audit export [--run ID | --from DATE --to DATE] [--format jsonl|csv|html] [--output FILE]
  audit verify [FILE] [--seal TOKEN]
  audit seal                 Seal the record now, and print the token that vouches for it

  backup FILE                Copy the database, while the server runs
  restore FILE               Put a backup in its place, and hold the backup's unfinished runs
  restore --hold             Hold the runs of a database that was restored in another way
  db copy [FILE] [--to URL]  Move from SQLite to an empty PostgreSQL database

  ask QUESTION [--body TEXT] [--policy NAME] [--timeout 4h] [--key KEY]
                             Ask in Slack, wait, and exit 0 only on approval
  mcp                        Serve MCP tools on standard input and output
  tokens create NAME [--scope reviews,runs,metrics,admin]
  tokens list
  tokens revoke NAME         Tokens open the HTTP API, the MCP server and the console

  subcommands                List the subcommands of this folder's workflows
  WORKFLOW SUBCOMMAND …      Call one. It takes --sandbox, and --output FILE if it gives a file
${bundled}
Listings and "audit verify" take --json. "runs", "audit", "tokens", "backup" and "restore" take --sandbox for the sandbox's database.
Settings come from the environment, .env and countersign.yml.`;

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
export async function runCli([name = "help", ...args]: string[], shell: Shell): Promise<number> {
  try {
    if (name === "help" || [name, ...args].some((arg) => arg === "--help" || arg === "-h")) {
      print(shell.stdout, help(readTextFile(PACKAGE_ROOT, BUNDLED_HELP)));
      // A script takes 0 from "ask" for an approval.
      return name === "ask" ? 2 : 0;
    }
    if (name === "--version") {
      print(shell.stdout, PACKAGE.version);
      return 0;
    }
    const load = COMMANDS.get(name);
    loadEnvFile(shell);
    if (!load) {
      const { runSubcommand } = await import("./commands/subcommands.js");
      return await runSubcommand([name, ...args], shell, [...COMMANDS.keys()]);
    }
    const command = await load();
    return await command(args, shell);
  } catch (error) {
    const expected = error instanceof CountersignError;
    print(shell.stderr, `countersign: ${expected || isStorageError(error) ? messageOf(error) : inspect(error)}`);
    return expected && error.code === BAD_USAGE ? 2 : 1;
  }
}
