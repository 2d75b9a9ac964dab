import type { Conversation, Outlook, Screen, ShownMessage } from "./protocol.js";
import { Refusal, type SlackStandIn } from "./slack/index.js";
import { commandsOf, hasHomeTab } from "./slack/manifest.js";
import type { Channel, Message, User } from "./slack/types.js";

/** The people whom the page can act as. */
function playableUsers({ workspace }: SlackStandIn): User[] {
  return workspace.users.all().filter(({ is_bot, deleted }) => !is_bot && !deleted);
}

/** An unknown user or a place they cannot see gives the first user or the first channel. */
export function screenOf(slack: SlackStandIn, outlook: Outlook, hints: readonly string[]): Screen {
  const { workspace, botUserId } = slack;
  const playable = playableUsers(slack);
  const user = playable.find(({ id }) => id === outlook.user) ?? playable[0];
  if (!user) throw new Refusal("The workspace has no people.");
  const person = slack.as(user.id);
  const app = {
    id: botUserId,
    name: workspace.user(botUserId).name,
    hasHome: hasHomeTab(slack.manifest()),
    commands: commandsOf(slack.manifest()),
  };

  const shown = (message: Message): ShownMessage => ({
    ...message,
    replies: slack.thread(message.channel, message.ts).length,
  });
  const withNotes = (messages: Message[], channel: string, thread?: string): Message[] => {
    const notes = person.notes().filter((note) => note.channel === channel && note.thread_ts === thread);
    return [...messages, ...notes].sort((a, b) => Number(a.ts) - Number(b.ts));
  };
  const describe = ({ id, name, type, members, is_archived }: Channel): Conversation => ({
    id,
    type,
    is_archived,
    name: type === "im" ? workspace.user(members.find((member) => member !== user.id) ?? user.id).real_name : name,
    hasApp: members.includes(botUserId),
    latest: withNotes(slack.messages(id), id).findLast((message) => message.user !== user.id)?.ts,
  });

  const channels = workspace.channels.all().filter(({ type }) => type !== "im");
  const joined = channels.filter(({ members }) => members.includes(user.id));
  const partners = [botUserId, ...playable.map(({ id }) => id).filter((id) => id !== user.id)];
  const conversations = [...joined, ...partners.map((other) => workspace.directChannel(user.id, other))].map(describe);
  const screen: Screen = {
    user: user.id,
    app,
    users: workspace.users.all(),
    names: Object.fromEntries([
      ...workspace.users.all().map(({ id, real_name }) => [id, real_name]),
      ...workspace.groups.all().map(({ id, handle }) => [id, handle]),
      ...channels.filter((one) => one.type === "channel" || joined.includes(one)).map(({ id, name }) => [id, name]),
    ]),
    conversations,
    modal: person.modal(),
    hints,
  };

  const open = conversations.find(({ id }) => id === outlook.place) ?? conversations[0];
  if (!open || (outlook.place === "home" && app.hasHome)) return { ...screen, home: person.home() };
  const messages = withNotes(slack.messages(open.id), open.id);
  const root = messages.find(({ ts }) => ts === outlook.thread);
  return {
    ...screen,
    open: { ...open, messages: messages.slice(-outlook.limit).map(shown), hasEarlier: messages.length > outlook.limit },
    thread: root && [root, ...withNotes(slack.thread(open.id, root.ts), open.id, root.ts)].map(shown),
  };
}
