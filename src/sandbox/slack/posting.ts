import { type Announcement, announceMessage, type DeliveryOptions } from "./events.js";
import { exposureOf } from "./exposure.js";
import { FROM_APP } from "./identity.js";
import type { Content, Exposure, Message } from "./types.js";
import type { World } from "./world.js";

type Draft = Omit<Message, "ts" | keyof Exposure> & { linkNames?: boolean };

/** Stores a message and tells the app. A reply to a message that is gone lands at the top level, as in Slack. */
export function post(world: World, draft: Draft, options?: DeliveryOptions): Announcement & { message: Message } {
  const { history } = world;
  const { thread_ts, ...fields } = draft;
  const target = thread_ts ? history.find(draft.channel, thread_ts) : undefined;
  const root = target?.thread_ts ? history.find(draft.channel, target.thread_ts) : target;
  const thread = root && { thread_ts: root.ts, parent_user_id: root.user };
  const message = save(world, { ...fields, ...thread, ts: history.nextTs() });
  const broadcast = root && message.subtype === "thread_broadcast" && { root: history.onWire(root) };
  return { message, ...announceMessage(world, message.channel, { ...history.onWire(message), ...broadcast }, options) };
}

export function postNote(
  world: World,
  note: Content & { channel: string; visibleTo: string; thread_ts?: string; linkNames?: boolean },
): Message {
  return save(world, { ...note, ...FROM_APP, previews: false, ts: world.history.nextTs() });
}

export function edit(world: World, previous: Message, changes: Partial<Draft>): Message {
  const { history } = world;
  const ts = history.nextTs();
  const message = save(world, { ...previous, ...changes, edited: { user: previous.user, ts } });
  announceHidden(world, previous, { subtype: "message_changed", ts, message: history.onWire(message) });
  return message;
}

/** A message with replies leaves a tombstone, so that its thread stays. */
export function remove(world: World, message: Message): void {
  const { history } = world;
  if (history.replies(message.channel, message.ts).length > 0) {
    const nothing = { blocks: undefined, metadata: undefined, bot_id: undefined, app_id: undefined };
    edit(world, message, { ...nothing, subtype: "tombstone", user: "USLACKBOT", text: "This message was deleted." });
    return;
  }
  history.remove(message);
  announceHidden(world, message, { subtype: "message_deleted", ts: history.nextTs(), deleted_ts: message.ts });
}

function announceHidden(world: World, previous: Message, fields: Record<string, unknown>): void {
  const event = { ...fields, hidden: true, previous_message: world.history.onWire(previous) };
  if (!previous.visibleTo) announceMessage(world, previous.channel, event);
}

function save(world: World, { linkNames = false, ...message }: Draft & { ts: string }): Message {
  const exposure = exposureOf(message, { linkNames, previews: message.previews }, world.workspace);
  return world.history.save({ ...message, ...exposure });
}
