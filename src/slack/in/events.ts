import { z } from "zod";
import { postAt } from "../../store/posts.js";
import type { Desk } from "../desk.js";
import { refreshHome } from "../out/home.js";
import { threadKind } from "../post-names.js";
import { fileTakers, takeFiles } from "../subcommands/intake.js";
import { parseReply } from "../text/reply.js";
import { positionOf, replyMail, SlackMessage } from "./incoming.js";
import { store, storeFor } from "./intake.js";

const MessageEvent = z.object({
  event: SlackMessage.extend({
    type: z.literal("message"),
    channel: z.string(),
    channel_type: z.string().optional(),
    parent_user_id: z.string().optional(),
    files: z.array(z.object({ id: z.string() })).default([]),
  }),
});

const inChannel = { channel: z.string() };
const gone = z.object({ ts: z.string() });
const OtherEvent = z.object({
  event_id: z.string(),
  event: z.union([
    z.object({ type: z.literal("app_home_opened"), tab: z.literal("home"), user: z.string() }),
    z.object({ type: z.enum(["channel_archive", "group_archive", "channel_left", "group_left"]), ...inChannel }),
    z.object({
      type: z.literal("message"),
      subtype: z.literal("message_deleted"),
      previous_message: gone,
      ...inChannel,
    }),
    // A deleted message that has replies leaves a tombstone.
    z.object({
      type: z.literal("message"),
      message: z.object({ subtype: z.literal("tombstone") }),
      previous_message: gone,
      ...inChannel,
    }),
  ]),
});

/** A reply that was edited, or, with no `message`, deleted. */
const ChangedReply = z.object({
  event_id: z.string(),
  event: z.object({
    subtype: z.enum(["message_changed", "message_deleted"]),
    message: z.object({ text: z.string() }).optional(),
    previous_message: SlackMessage.extend({ thread_ts: z.string(), bot_id: z.undefined().optional() }),
    ...inChannel,
  }),
});

/** Stores the events that concern us. All else that is said in a channel is never written down. */
export async function onEvent(desk: Desk, body: unknown): Promise<void> {
  if ((body as { type?: string }).type !== "event_callback") return;
  const message = MessageEvent.safeParse(body).data?.event;
  if (message) return onMessage(desk, message);
  const changed = ChangedReply.safeParse(body).data;
  if (changed && changed.event.previous_message.user !== desk.bot.userId) return onChangedReply(desk, changed);
  const { event, event_id: id = "" } = OtherEvent.safeParse(body).data ?? {};
  if (!event) return;
  if (event.type === "app_home_opened") return desk.engine.db.commit([refreshHome(desk, event.user)]);
  const { channel } = event;
  const ts = event.type === "message" ? event.previous_message.ts : undefined;
  if (ts && !(await postAt(desk.engine.db, channel, ts))) return;
  await store(desk, {
    id,
    lane: `channel ${channel}`,
    position: desk.engine.clock.now() * 1000,
    payload: { kind: "card-trouble", channel, ts },
  });
}

async function onMessage(desk: Desk, event: z.output<typeof MessageEvent>["event"]): Promise<void> {
  const { channel, user, ts, thread_ts, subtype } = event;
  const id = `${channel} ${ts}`;

  if (user === desk.bot.userId) {
    if (subtype?.endsWith("_join"))
      await store(desk, { id, lane: "joined", position: positionOf(ts), payload: { kind: "joined", channel } });
  } else if (thread_ts) {
    const root = await postAt(desk.engine.db, channel, thread_ts);
    if (root || event.parent_user_id === desk.bot.userId)
      await store(desk, { ...replyMail({ channel, ts: thread_ts }, event), runId: root?.runId });
  } else if (event.channel_type === "im" && !event.bot_id) {
    const files = event.files.map((file) => file.id);
    if (files.length > 0 && fileTakers(desk).length > 0) await takeFiles(desk, event, files);
    else await storeFor(desk, id, { kind: "direct-message", from: { user, channel } });
  }
}

/** Slack reports a link's preview as a change too, and nobody needs to hear of a change to a discussion. */
async function onChangedReply(desk: Desk, { event, event_id: id }: z.output<typeof ChangedReply>): Promise<void> {
  const { channel, message, previous_message: before } = event;
  const texts = [before, message].flatMap((each) => each?.text ?? []);
  const matters = texts.some((text) =>
    ["approve", "reject", "revise"].includes(parseReply(text, desk.bot.userId).kind),
  );
  if (!matters || message?.text === before.text) return;
  const root = await postAt(desk.engine.db, channel, before.thread_ts);
  if (!root || threadKind(root.name)?.kind !== "card") return;
  await storeFor(desk, id, { kind: "changed-reply", from: { user: before.user, channel, thread: before.thread_ts } });
}
