/** One way to call a command. */
interface Usage {
  name: string;
  /** What follows the name. */
  takes?: string;
  does: string;
  /** What `countersign NAME --help` adds: options, and then remarks. */
  options?: Record<string, string>;
  notes?: string[];
}

const JSON_OUTPUT = { "--json": "Print JSON" };
const SANDBOX = { "--sandbox": "Use the sandbox's database, as when no DATABASE_URL or SLACK_* is set" };
export const COMMON = { ...JSON_OUTPUT, ...SANDBOX };
const SERVER = 'It calls the server at COUNTERSIGN_URL with COUNTERSIGN_TOKEN, which "tokens create" makes.';

const SETTING_UP: Usage[] = [
  {
    name: "start",
    does: "Run the Slack app. With no SLACK_* variables, run the sandbox",
    options: { "--sandbox": "Run the sandbox even though Slack is set up" },
    notes: [
      "Slack needs SLACK_BOT_TOKEN, SLACK_APP_TOKEN or SLACK_SIGNING_SECRET, and a model, such as",
      'OPENAI_API_KEY. It listens on PORT (3000). If something does not work, "doctor" says why.',
    ],
  },
  {
    name: "init",
    does: "Set this folder up, with a workflow of your own and its test",
    notes: ["It adds package.json, countersign.yml, .env and workflows/, and overwrites nothing."],
  },
  {
    name: "doctor",
    does: "Check the set-up, and say how to mend what is wrong",
    options: JSON_OUTPUT,
    notes: ["It posts and writes nothing, makes one small model call, and exits with 1 if a check fails."],
  },
  {
    name: "manifest",
    does: "Print the Slack app's manifest for this folder's workflows",
    options: { "--url URL": "The app's public https:// address, for HTTP mode. Default: Socket Mode" },
    notes: ["Paste it at https://api.slack.com/apps, and again whenever you add or rename a workflow."],
  },
  {
    name: "run",
    takes: "NAME [INPUT]",
    does: "Rehearse a workflow here, answering its reviews yourself",
    notes: [
      "INPUT is the text of the workflow's slash command, or JSON. Nothing is stored or posted to Slack,",
      "but the workflow's own code and tools really run.",
      'At a review, type "approve", "reject: why", or what to change.',
      "Exit codes: 0 completed, 1 failed or stalled, 3 rejected, 4 left unanswered.",
    ],
  },
  {
    name: "graph",
    takes: "NAME",
    does: "Print a workflow as a Mermaid diagram",
    options: { "--dot": "Print Graphviz's DOT instead" },
  },
];

const RUNS: Usage[] = [
  {
    name: "runs list",
    takes: "[--stalled]",
    does: "List the newest runs, or those that need attention",
    options: {
      "--stalled": "Stalled and long-waiting runs, each with its cause and what mends it",
      "--status STATUS": "running, waiting, stalled, completed, rejected, expired or cancelled",
      "--limit N": "At most this many. Default: 50",
      ...COMMON,
    },
  },
  { name: "runs show", takes: "ID", does: "Show a run, its open requests and its audit trail", options: COMMON },
  {
    name: "runs retry",
    takes: "ID",
    does: "Try a stalled run again",
    options: {
      "--repeat-effect": "Repeat an effect of unknown outcome. Check first that it did not happen",
      ...COMMON,
    },
  },
  { name: "runs cancel", takes: "ID", does: "End a run, and withdraw its open requests", options: COMMON },
  { name: "runs release", takes: "ID", does: "Let a run go on that is held after a restore", options: COMMON },
  { name: "runs checkpoints", takes: "ID", does: "List the steps that a run can be resumed from", options: COMMON },
  {
    name: "runs resume",
    takes: "ID --from N",
    does: "Start a new run from checkpoint N. No approval carries over",
    options: { "--repeat-effects": "Confirm that effects which the old run began may happen again", ...COMMON },
  },
  { name: "runs forget", takes: "ID...", does: "Erase the content of ended runs for good", options: COMMON },
];

const AUDIT: Usage[] = [
  {
    name: "audit export",
    does: "Print the audit record: all of it, one run's or a period's",
    options: {
      "--run ID": "One run",
      "--from DATE, --to DATE": "A period, with dates such as 2030-01-31",
      "--format FORMAT": "jsonl (the default, which can be verified), csv, or html for one run",
      "--output FILE": "Save it in a new file",
      "--seal TOKEN": "For html: a posted seal to check the run against",
      ...SANDBOX,
    },
  },
  {
    name: "audit verify",
    takes: "[FILE]",
    does: "Check that the record, or an export of it, is unchanged",
    options: { "--seal TOKEN": "A posted seal to check it against", ...COMMON },
  },
  { name: "audit seal", does: "Seal the record now, and print the token that vouches for it", options: SANDBOX },
];

const DATABASE: Usage[] = [
  {
    name: "backup",
    takes: "FILE",
    does: "Copy the SQLite database to a new file, even while the server runs",
    options: SANDBOX,
  },
  {
    name: "restore",
    takes: "FILE",
    does: "Put a backup in the database's place, and hold its unfinished runs",
    options: { "--hold": "In place of FILE: hold the runs of a database restored in another way", ...SANDBOX },
    notes: ['Stop the server first. Afterwards, "runs list --stalled" lists the runs that are held.'],
  },
  {
    name: "db copy",
    takes: "[FILE]",
    does: "Move from SQLite to an empty PostgreSQL database",
    options: { "--to URL": "The postgres:// address. Default: DATABASE_URL" },
    notes: ["Stop the server first. Countersign will not open the SQLite file again."],
  },
];

const PROGRAMS: Usage[] = [
  {
    name: "ask",
    takes: "QUESTION",
    does: "Ask in Slack, wait, and exit 0 only on approval",
    options: {
      "--body TEXT": "Markdown under the question. - reads standard input",
      "--policy NAME": "One of workflows.approval.policies in countersign.yml",
      "--timeout 4h": "Give up after this long. Default: never",
      "--key KEY": "A later call with this key takes up the same card, or its answer",
      ...JSON_OUTPUT,
    },
    notes: [SERVER, "Exit codes: 0 approved, 1 failed, 3 rejected, 4 expired, 5 cancelled, 6 no answer in time."],
  },
  { name: "mcp", does: "Serve the MCP tools on standard input and output", notes: [SERVER] },
  {
    name: "tokens create",
    takes: "NAME",
    does: "Make a token for the HTTP API, MCP or the console, and print it once",
    options: { "--scope SCOPE,…": "Any of reviews, runs, metrics and admin. Default: reviews,runs", ...SANDBOX },
  },
  { name: "tokens list", does: "List the tokens' names and scopes", options: COMMON },
  { name: "tokens revoke", takes: "NAME", does: "Stop a token from working", options: SANDBOX },
];

const SUBCOMMANDS: Usage[] = [{ name: "subcommands", does: "List the subcommands of this folder's workflows" }];

const GROUPS = [SETTING_UP, RUNS, AUDIT, DATABASE, PROGRAMS, SUBCOMMANDS];
const COLUMN = 27;

/** One line of help, or two if its left side is too wide. */
export function helpRow(left: string, right: string): string {
  return `  ${left.length < COLUMN ? left.padEnd(COLUMN) : `${left}\n${" ".repeat(COLUMN + 2)}`}${right}`.trimEnd();
}

/** `bundled` is the listing of the bundled workflows' subcommands. */
export function overview(bundled = ""): string {
  return `Countersign: AI workflows that people sign off in Slack.

Usage: countersign COMMAND

${GROUPS.map(listOf).join("\n\n")}
${helpRow("WORKFLOW SUBCOMMAND …", "Call one")}
${bundled}
"countersign COMMAND --help" has a command's options.
Run it in the folder that holds your .env, countersign.yml and workflows/.`;
}

/** Help with the command that the words begin with. For the first word of several, such as "runs", it lists them. */
export function helpWith(words: string[]): string {
  const family = GROUPS.flat().filter(({ name }) => name.split(" ")[0] === words[0]);
  const usage = family.length === 1 ? family[0] : family.find(({ name }) => name === words.slice(0, 2).join(" "));
  if (usage) return page(usage);
  const command = `countersign ${words[0]} COMMAND`;
  return `Usage: ${command}\n\n${listOf(family)}\n\n"${command} --help" has a command's options.`;
}

/** The command that the words begin with, or as much of its name as they get right. */
export function commandIn(words: string[]): string {
  const both = words.slice(0, 2).join(" ");
  return GROUPS.flat().some(({ name }) => name === both) ? both : (words[0] ?? "");
}

export function page(usage: Usage): string {
  const options = Object.entries(usage.options ?? {}).map(([option, meaning]) => helpRow(option, meaning));
  return [`Usage: countersign ${callOf(usage)}`, `${usage.does}.`, options.join("\n"), usage.notes?.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

function listOf(usages: Usage[]): string {
  return usages.map((usage) => helpRow(callOf(usage), usage.does)).join("\n");
}

function callOf({ name, takes }: Usage): string {
  return takes ? `${name} ${takes}` : name;
}
