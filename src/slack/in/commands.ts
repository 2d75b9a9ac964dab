import { z } from "zod";
import { lacksApprovers } from "../../review/policy.js";
import { type Entries, EntryError, mistypedOption, optionOf, parseCommand, readEntries } from "../../workflow/form.js";
import { suggest } from "../../workflow/near-miss.js";
import { type Command, MAIN_COMMAND } from "../commands.js";
import type { Desk } from "../desk.js";
import type { Reader } from "../out/notes.js";
import { takeSubcommand } from "../subcommands/intake.js";
import { plainText } from "../text/incoming.js";
import { literalPages } from "../text/literal.js";
import { channelLink, context, excerpt, type Message, problem, safe, say } from "../views/blocks.js";
import { startModal } from "../views/modals.js";
import { commandHelp, help } from "../views/runs.js";
import type { IncomingOf, Order } from "./incoming.js";
import { type Ack, openModal, storeFor } from "./intake.js";
import { giveBack } from "./responses.js";

/** How much of a refused command its answer has room for. */
const QUOTED = 9000;

const ORDERS = ["help", "run", "mine", "stand-in", "show", "retry", "cancel", "stalled"];
/** Phones and Macs turn "--" into a dash. */
const ASKS_FOR_HELP = /^(?:(?:--|[—–])?help|-h|\?)$/i;

const SlashCommand = z.object({
  command: z.string(),
  text: z.string().default(""),
  user_id: z.string(),
  channel_id: z.string(),
  channel_name: z.string().default(""),
  response_url: z.string(),
  trigger_id: z.string(),
});
type SlashCommand = z.output<typeof SlashCommand>;

export async function onCommand(desk: Desk, body: unknown, ack: Ack): Promise<void> {
  const typed = SlashCommand.parse(body);
  const text = plainText(typed.text).trim();
  if (typed.command !== MAIN_COMMAND) {
    return startWorkflow(
      desk,
      typed,
      desk.commands.find(({ command }) => command === typed.command),
      text,
      ack,
    );
  }

  const [, word = "", target = "", rest = ""] = /^(\S*)\s*(\S*)\s*(.*)$/s.exec(text) ?? [];
  const order = word.toLowerCase();
  // People paste a run's id with the backticks it has on the card.
  const name = target.replaceAll("`", "").toLowerCase();
  if (order === "run" && name) {
    return startWorkflow(
      desk,
      typed,
      desk.commands.find(({ graph }) => graph.name.toLowerCase() === name),
      rest,
      ack,
    );
  }
  const parsed = orderIn(order, name, typed.text);
  if (typeof parsed === "string") return ack(say(parsed));
  if (parsed) {
    await storeFor(desk, typed.trigger_id, { kind: "order", from: readerOf(typed), ...parsed });
    return ack();
  }
  if (order === "" || order === "run" || ASKS_FOR_HELP.test(order)) return ack(help(desk.commands));
  const workflow = desk.commands.find(({ graph }) => graph.name.toLowerCase() === order);
  const advice = workflow ? `To start that workflow, type \`${workflow.command}\`.` : suggest(order, ORDERS);
  return ack(say(`There is no \`${MAIN_COMMAND} ${safe(word, 40)}\`. ${advice}`, ...help(desk.commands).blocks));
}

/** The order, or what is wrong with it. */
function orderIn(word: string, target: string, slackText: string): Order | string | undefined {
  switch (word) {
    case "stalled":
    case "mine":
      return { order: word, target: "" };
    case "show":
    case "retry":
    case "cancel":
      return target ? { order: word, target } : `Which run? Its id is on its card: \`${MAIN_COMMAND} ${word} RUN\`.`;
    case "stand-in":
    case "standin": {
      if (target === "off") return { order: "stand-in", target: "" };
      const [, person, date = ""] = /^\s*\S+\s+<@(\w+)[^>]*>\s+(?:until\s+)?(\S+)\s*$/i.exec(slackText) ?? [];
      if (person && z.iso.date().safeParse(date).success)
        return { order: "stand-in", target: "", picked: [person, date] };
      return `Mention the person and give the last day as year-month-day, since 03/04 reads two ways: \`${MAIN_COMMAND} stand-in @PERSON 2030-01-31\`.`;
    }
    default:
      return undefined;
  }
}

/** What the entries would start. Throws an `EntryError` if they do not fit the workflow's input. */
export function startOf(
  { graph, form }: Command,
  entries: Entries,
  from: Reader & { channel: string },
  direct: boolean,
): IncomingOf<"start"> {
  const input = readEntries(form, entries, graph.start.input);
  const title = String(Object.values(entries).find(Boolean) ?? graph.name);
  return { kind: "start", from, direct, workflow: graph.name, input, title };
}

export function startedNotice(desk: Desk, { workflow, title: typed }: IncomingOf<"start">): Message {
  const title = desk.engine.graphs.get(workflow)?.clean?.(typed) ?? typed;
  const channel = desk.settings.workflows[workflow]?.review?.channel;
  const working = `Working on “${safe(title)}”. It will be reviewed ${channel ? `in ${channelLink(channel)}` : "here"}.`;
  const { notice } = desk.engine.budget;
  return say(notice ? `${working} ${notice}` : working);
}

async function startWorkflow(
  desk: Desk,
  typed: SlashCommand,
  command: Command | undefined,
  text: string,
  ack: Ack,
): Promise<void> {
  const refuse = async (why: string): Promise<void> => {
    if (literalPages(text, QUOTED).length <= 1)
      return ack(say(why, ...(text ? [context("You wrote:"), ...excerpt(text, QUOTED)] : [])));
    const kept = command?.graph.clean?.(text) ?? text;
    await desk.engine.db.commit(giveBack(desk, typed.user_id, "What you wrote, which started nothing", kept));
    return ack(say(why, context("Your text is not lost: I have sent it to you by direct message.")));
  };
  if (!command) return refuse(`There is no such workflow here. \`${MAIN_COMMAND} help\` lists those there are.`);
  if (ASKS_FOR_HELP.test(text)) return ack(commandHelp(command));
  const from = readerOf(typed);
  const answer = await takeSubcommand(desk, command, text, { id: typed.trigger_id, from });
  if (answer) return ack(answer);
  const workflow = command.graph.name;
  if (lacksApprovers(command.graph, desk.settings.workflows[workflow])) {
    return refuse(
      `Nothing was started: money has no default approver, and none is configured. Ask an admin to set \`workflows.${workflow}.review.approvers\`.`,
    );
  }
  const direct = typed.channel_id.startsWith("D") || typed.channel_name.startsWith("mpdm-");
  if (direct && !desk.settings.workflows[workflow]?.review?.channel) {
    return refuse(
      `Nobody could review that in a direct message. Type \`${command.command}\` in a channel where your reviewers are, or ask an admin to set \`workflows.${workflow}.review.channel\`.`,
    );
  }

  const slip = mistypedOption(command.form, text);
  const [typo, meant] = slip ? [safe(slip.typed.replace("`", "")), safe(optionOf(slip.meant))] : [];
  // A switch may be what keeps the text private, and a card cannot be taken back.
  if (slip?.meant.kind === "boolean")
    return refuse(
      `Nothing was started: is \`${typo}\` meant as an option? Write \`--${meant}\` as plain text, or else use the form, with \`${command.command}\` alone.`,
    );

  let start: IncomingOf<"start">;
  try {
    const { fields } = command.form;
    const entries = parseCommand(command.form, text);
    if ((text === "" && fields.length > 0) || fields.some(({ name, required }) => required && !entries[name])) {
      const purpose = {
        kind: "start",
        workflow,
        channel: from.channel,
        direct,
        responseUrl: typed.response_url,
      } as const;
      await ack();
      return openModal(desk, typed.trigger_id, startModal(purpose, command, entries), from);
    }
    start = startOf(command, entries, from, direct);
  } catch (error) {
    if (error instanceof EntryError) return refuse(`Nothing was started. ${problem(error.message)}`);
    throw error;
  }
  const tooMany = desk.engine.starts.take(from.user);
  if (tooMany) return refuse(tooMany.message);
  await storeFor(desk, typed.trigger_id, start);
  const notice = startedNotice(desk, start);
  // The word may be meant as it stands, so the run starts all the same.
  if (!slip) return ack(notice);
  const hint = `\`${typo}\` is not an option, so it was read as text. If you meant \`--${meant}\`, reject this run and start again.`;
  return ack(say(notice.text, context(hint)));
}

function readerOf({ user_id, channel_id, response_url }: SlashCommand): Reader & { channel: string } {
  return { user: user_id, channel: channel_id, responseUrl: response_url };
}
