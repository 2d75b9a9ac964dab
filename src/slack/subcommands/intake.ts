import { type Offer, offersOf } from "../../runtime/subcommands.js";
import { CountersignError } from "../../workflow/errors.js";
import { cleanStrings } from "../../workflow/json.js";
import type { Command } from "../commands.js";
import type { Desk } from "../desk.js";
import { type IncomingOf, positionOf } from "../in/incoming.js";
import { store } from "../in/intake.js";
import type { Reader } from "../out/notes.js";
import { plainText } from "../text/incoming.js";
import { type Message, problem, safe, say } from "../views/blocks.js";
import { commandHelp } from "../views/runs.js";
import { callIn, inputOf, usageIn } from "./naming.js";

export function fileTakers({ commands }: Desk): Offer[] {
  return commands.flatMap(offersOf).filter(({ subcommand }) => subcommand.takesFile);
}

/** Stores the call if the text calls a subcommand, and returns what to ack with. */
export async function takeSubcommand(
  desk: Desk,
  command: Command,
  text: string,
  { id, from }: { id: string; from: Reader },
): Promise<Message | undefined> {
  const offers = offersOf(command);
  const call = callIn(offers, text);
  // The first word of a longer name, with nothing after it, is hardly meant to start a run.
  if (!call)
    return offers.some(({ name }) => name.startsWith(`${text.toLowerCase()} `)) ? commandHelp(command) : undefined;
  const { offer, options } = call;
  const { workflow, name, subcommand } = offer;
  const usage = safe(usageIn(offer));
  if (subcommand.takesFile) return say(`Send me the file in a direct message, with the text \`${usage}\`.`);

  let payload: IncomingOf<"subcommand">;
  try {
    const input = cleanStrings(inputOf(offer, options), command.graph.clean ?? String);
    payload = { kind: "subcommand", from, workflow, name, input };
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return say(`Nothing was done. ${problem(error.message)} Write: \`${command.command} ${usage}\``);
  }
  // In a lane of its own, it may take long and hold up nothing else.
  const lane = `subcommand ${from.user} ${workflow} ${name}`;
  await store(desk, { id, lane, position: desk.engine.clock.now() * 1000, payload });
  return say(`Working on \`${command.command} ${name}\`.`);
}

/** One person's files are read in the order they were sent. */
export function takeFiles(
  desk: Desk,
  { channel, user, ts, text }: Record<"channel" | "user" | "ts" | "text", string>,
  files: string[],
): Promise<void> {
  // Whose file it is depends on a look-up, which has to wait until after the ack.
  const candidates = new Set(fileTakers(desk).map(({ workflow }) => desk.engine.graphs.get(workflow)));
  const cleaned = [...candidates].reduce((typed, graph) => graph?.clean?.(typed) ?? typed, plainText(text));
  return store(desk, {
    id: `${channel} ${ts}`,
    lane: `files ${user}`,
    position: positionOf(ts),
    payload: { kind: "files", from: { user }, channel, files, text: cleaned },
  });
}
