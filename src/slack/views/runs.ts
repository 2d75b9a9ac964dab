import type { KnownBlock } from "@slack/web-api";
import type { StalledRun } from "../../runtime/reports/stalled.js";
import { offersOf } from "../../runtime/subcommands.js";
import type { Run } from "../../store/runs.js";
import { meaningOf, usageOf } from "../../workflow/form.js";
import { type Command, MAIN_COMMAND } from "../commands.js";
import { usageIn } from "../subcommands/naming.js";
import {
  actions,
  button,
  context,
  type Message,
  mention,
  mentions,
  problem,
  safe,
  say,
  section,
  when,
} from "./blocks.js";
import { remedyButtons } from "./remedies.js";

export const STALLED_PER_PAGE = 5;

export function help(commands: readonly Command[]): Message {
  const workflows = commands
    .slice(0, 30)
    .map(({ command, form, description }) =>
      context(`\`${command} ${safe(usageOf(form), 100)}\`  ${safe(description)}`),
    );
  const own = [
    ["run NAME …", "start a workflow by its name"],
    ["mine", "what waits for you, what you started and what you decided"],
    ["stand-in @PERSON 2030-01-31", "let someone answer for you until that day; `stand-in off` ends it"],
    ["show RUN", "see where a run stands; its id is on its card"],
    ["retry RUN", "try a stalled run again"],
    ["cancel RUN", "end a run that you started"],
    ["stalled", "list stalled and long-waiting runs (admins)"],
  ];
  return say(
    "*Start a workflow.* A command with no text opens a form.",
    ...workflows,
    section(
      "*Review* with a card's buttons, or in its thread: `approve` approves, `reject: why` rejects, a reply that starts with `//` or a mention is discussion, and anything else is feedback for the next version.",
    ),
    ...subcommandBlocks(commands),
    section("*Look after runs.*"),
    context(own.map(([usage, meaning]) => `\`${MAIN_COMMAND} ${usage}\`  ${meaning}`).join("\n")),
  );
}

/** What `/draft help` answers. */
export function commandHelp(each: Command): Message {
  const { command, form, description } = each;
  const hints = form.fields
    .filter(meaningOf)
    .map((field) => context(`*${safe(field.label)}:* ${safe(meaningOf(field))}`));
  return say(
    `\`${command} ${safe(usageOf(form))}\`  ${safe(description)}`,
    ...hints.slice(0, 20),
    ...subcommandBlocks([each]),
    context(`\`${command}\` alone opens a form. \`${MAIN_COMMAND} help\` explains reviewing, and all other commands.`),
  );
}

function subcommandBlocks(commands: readonly Command[]): KnownBlock[] {
  const lines = commands.flatMap((each) =>
    offersOf(each).map((offer) => {
      const usage = safe(usageIn(offer), 100);
      const how = offer.subcommand.takesFile ? `Send me a file with \`${usage}\`` : `\`${each.command} ${usage}\``;
      return context(`${how}  ${safe(offer.subcommand.description)}`);
    }),
  );
  return lines.length > 0 ? [section("*For a workflow's approvers.*"), ...lines.slice(0, 15)] : [];
}

/** `stalled` is one page, and one entry more if there is a next. */
export function stalledBlocks(stalled: StalledRun[], offset: number): KnownBlock[] {
  if (stalled.length === 0 && offset === 0) return [section("No run is stalled, and none has waited for long.")];
  const paging = [
    offset > 0 && button("stalled", "First page", "0", { action_id: "stalled first" }),
    stalled.length > STALLED_PER_PAGE && button("stalled", "Next page", String(offset + STALLED_PER_PAGE)),
  ].filter((each) => each !== false);
  return [
    section("*Runs that need attention*, faults first:"),
    ...stalled.slice(0, STALLED_PER_PAGE).flatMap(troubleBlocks),
    ...(paging.length > 0 ? [actions(...paging)] : []),
  ];
}

export function runReport(run: Run, trouble: StalledRun | undefined, link: string | undefined): Message {
  const facts = [
    `${run.workflow} \`${run.id}\``,
    `Requested by ${mention(run.requester)}, ${when(run.createdAt)}`,
    link,
  ];
  return say(
    `*${safe(run.title || run.workflow)}* is ${run.status}, since ${when(run.since)}.`,
    context(facts.filter(Boolean).join("  ·  ")),
    ...(trouble ? [section(diagnosis(trouble))] : []),
    ...(trouble?.remedies.length ? [remedyButtons(trouble)] : []),
  );
}

function troubleBlocks(trouble: StalledRun): KnownBlock[] {
  const { title, workflow, id, requester } = trouble.run;
  const heading = `*${safe(title || workflow, 80)}*  ·  ${workflow} \`${id}\`  ·  ${mention(requester)}`;
  return [
    section(`${heading}\nSince ${when(Date.parse(trouble.since))}: ${diagnosis(trouble)}`),
    ...(trouble.remedies.length > 0 ? [remedyButtons(trouble)] : []),
  ];
}

function diagnosis({ message, request, waitingFor }: StalledRun): string {
  const whom = waitingFor ? mentions(waitingFor, 8) : "any full member";
  return `${problem(message)}${request && whom ? ` It waits for ${whom}.` : ""}`;
}
