import { z } from "zod";
import { postAt } from "../../store/posts.js";
import type { Desk } from "../desk.js";
import { positionOf, replyMail, SlackMessage } from "./incoming.js";
import { store, storeFor } from "./intake.js";

const MessageEvent = z.object({
  event: SlackMessage.extend({
    type: z.literal("message"),
    channel: z.string(),
    channel_type: z.string().optional(),
    parent_user_id: z.string().optional(),
  }),
});

/** Stores the messages that are meant for us. All else that is said in a channel is never written down. */
export async function onEvent(desk: Desk, body: unknown): Promise<void> {
  const event = MessageEvent.safeParse(body).data?.event;
  if (!event) return;
  const { channel, user, ts, thread_ts, subtype } = event;
  const id = `${channel} ${ts}`;

  if (user === desk.bot.userId) {
    if (subtype?.endsWith("_join"))
      await store(desk, { id, lane: "joined", position: positionOf(ts), payload: { kind: "joined" } });
  } else if (thread_ts) {
    const ours = event.parent_user_id === desk.bot.userId || (await postAt(desk.engine.db, channel, thread_ts));
    if (ours) await store(desk, replyMail({ channel, ts: thread_ts }, event));
  } else if (event.channel_type === "im" && !event.bot_id) {
    await storeFor(desk, id, { kind: "direct-message", from: { user, channel } });
  }
}
