import { callSubcommand, type Offer, offersOf } from "../../runtime/subcommands.js";
import type { Installed } from "../../slack/commands.js";
import { suggest } from "../../workflow/near-miss.js";
import type { SubcommandResult } from "../../workflow/office.js";
import { misuse, readArguments } from "../arguments.js";
import { send } from "../audit/export.js";
import { loadConfig } from "../config.js";
import { operator, visit } from "../runs/visit.js";
import { type Command, print, printJson, type Shell, write } from "../shell.js";
import { type CallArguments, readCall } from "../subcommands/arguments.js";
import { helpPage, listing, spellingsOf } from "../subcommands/usage.js";
import { loadWorkflows } from "../workflows.js";

const PROGRESS_EVERY = 1000;

export const subcommands: Command = async (args, shell) => {
  readArguments(args, {});
  const offers = (await loadWorkflows(shell.cwd, loadConfig(shell))).flatMap(offersOf);
  write(shell.stdout, listing(offers) || "No workflow here has subcommands.\n");
  return 0;
};

/** A command line that begins with none of Countersign's own commands. */
export async function runSubcommand(words: string[], shell: Shell, builtIn: string[]): Promise<number> {
  const config = loadConfig(shell);
  const workflows = await loadWorkflows(shell.cwd, config);
  const { offer, args } = find(workflows, words, builtIn);
  const call = await readCall(offer, args, shell.cwd);
  const installed = { workflows, settings: config.settings.workflows };
  const result = await visit(shell, { sandbox: call.sandbox, installed }, (_runtime, engine) => {
    let shownAt = Number.NEGATIVE_INFINITY;
    const progress = (text: string): void => {
      if (engine.clock.now() - shownAt < PROGRESS_EVERY) return;
      shownAt = engine.clock.now();
      print(shell.stderr, text);
    };
    return callSubcommand(engine, offer, { input: call.input, file: call.file, by: operator(shell), progress });
  });
  await show(result, call, shell);
  return 0;
}

/** Help with the subcommands whose names begin with the words, or with the one that the words call. */
export async function explainSubcommand(words: string[], shell: Shell, builtIn: string[]): Promise<number> {
  const workflows = await loadWorkflows(shell.cwd, loadConfig(shell));
  const begun = workflows
    .flatMap(offersOf)
    .filter((offer) => spellingsOf(offer).some((spelling) => words.every((word, index) => word === spelling[index])));
  print(shell.stdout, (begun.length > 0 ? begun : [find(workflows, words, builtIn).offer]).map(helpPage).join("\n\n"));
  return 0;
}

function find(workflows: Installed[], words: string[], builtIn: string[]): { offer: Offer; args: string[] } {
  const all = workflows
    .flatMap(offersOf)
    .flatMap((offer) => spellingsOf(offer).map((spelling) => ({ offer, spelling })));
  const [match, rival] = all
    .filter(({ spelling }) => spelling.every((word, index) => word === words[index]))
    .sort((a, b) => b.spelling.length - a.spelling.length);
  if (match && rival?.spelling.length === match.spelling.length) {
    const [one, other] = [match.offer.workflow, rival.offer.workflow];
    throw misuse(`Both ${one} and ${other} have "${match.spelling.join(" ")}". Put the workflow's name first.`);
  }
  if (match) return { offer: match.offer, args: words.slice(match.spelling.length) };

  // The first word that leads nowhere is the one to correct.
  for (let known = 0, left = all; ; known++) {
    const [before, word] = [words.slice(0, known), words[known]];
    const choices = [...new Set([...(known ? [] : builtIn), ...left.flatMap(({ spelling }) => spelling[known] ?? [])])];
    if (word === undefined) throw misuse(`"${before.join(" ")}" needs one of: ${choices.join(", ")}.`);
    left = left.filter(({ spelling }) => spelling[known] === word);
    if (left.length > 0) continue;
    const isWorkflow = known === 0 && workflows.some(({ graph }) => graph.name === word);
    const advice = isWorkflow
      ? `To rehearse that workflow, write "countersign run ${word} …".`
      : suggest(word, choices);
    throw misuse(`There is no command "${[...before, word].join(" ")}". ${advice}`);
  }
}

async function show({ text, value, file }: SubcommandResult, call: CallArguments, shell: Shell): Promise<void> {
  const { stdout, stderr } = shell;
  if (file && call.output === undefined) {
    print(stderr, text);
    return stdout.isTTY ? write(stdout, file.content) : send([file.content], undefined, shell);
  }
  if (file) await send([file.content], call.output, shell);
  else if (call.output !== undefined) print(stderr, `The result has no file, so ${call.output} was not written.`);
  if (value !== undefined) printJson(stdout, value);
  else if (call.json) printJson(stdout, { text });
  else print(stdout, text);
}
