import type { Action, Deed, Verdict } from "./protocol.js";
import { type Ack, type Message, type Person, Refusal, type SlackStandIn, type View } from "./slack/index.js";

type DeedOf<Type> = Extract<Deed, { type: Type }>;

/** Does what someone did on the page, and says what Slack's client would tell them. */
export async function perform(
  slack: SlackStandIn,
  { user, deed }: Action,
  content: Buffer = Buffer.alloc(0),
): Promise<Verdict> {
  try {
    const ack = await act(slack, slack.as(user), deed, content);
    if (ack?.late) return { problem: "The app took more than 3 seconds to answer. Slack would show an error." };
    return ack?.acked === false ? { problem: "The app did not answer. Its log may say why." } : {};
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.message, fields: error.fields };
    throw error;
  }
}

/** Gives an ack only where Slack shows a person that it is missing: for commands, clicks and submissions. */
async function act(slack: SlackStandIn, person: Person, deed: Deed, content: Buffer): Promise<Ack | undefined> {
  switch (deed.type) {
    case "send":
      return send(slack, person, deed);
    case "share":
      await person.share(deed.channel, deed.text, { name: deed.name, content });
      return;
    case "click":
      return person.click({ ...surfaceOf(slack, person, deed.on), blocks: deed.blocks }, deed.button);
    case "submit":
      return person.submit(deed.answers);
    case "closeModal":
      await person.closeModal();
      return;
    case "openHome":
      await person.openHome();
      return;
  }
}

async function send(slack: SlackStandIn, person: Person, deed: DeedOf<"send">): Promise<Ack | undefined> {
  const { channel, thread, text } = deed;
  const command = /^\/[\w-]+(?=\s|$)/.exec(text)?.[0];
  if (command && thread) throw new Refusal(`${command} is not supported in threads.`);
  if (command === "/invite") await person.invite(channel, invitee(slack, text.slice(command.length)));
  else if (command) return person.command(channel, text);
  else if (thread) await person.reply(channel, thread, text);
  else await person.say(channel, text);
}

function invitee({ workspace, botUserId }: SlackStandIn, typed: string): string {
  const named = workspace.named(typed.trim().replace(/^@/, ""));
  if (named && "name" in named) return named.id;
  throw new Refusal(`Name one person or app, as in /invite @${workspace.user(botUserId).name}.`);
}

function surfaceOf(slack: SlackStandIn, person: Person, on: DeedOf<"click">["on"]): Message | View {
  const surface =
    "view" in on
      ? [person.modal(), person.home()].find((view) => view?.id === on.view)
      : [...person.notes(), ...everyMessage(slack, person, on.channel)].find(({ ts }) => ts === on.ts);
  if (!surface) throw new Refusal("That button is no longer there.");
  return surface;
}

function everyMessage(slack: SlackStandIn, person: Person, channel: string): Message[] {
  if (!slack.workspace.channel(channel).members.includes(person.id)) return [];
  return slack.messages(channel).flatMap((root) => [root, ...slack.thread(channel, root.ts)]);
}
