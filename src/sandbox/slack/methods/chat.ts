import { z } from "zod";
import { allowsPreviews, contentArguments, contentOf } from "../content.js";
import { ApiError } from "../errors.js";
import { BOT_ID, FROM_APP } from "../identity.js";
import { scopesOf } from "../manifest.js";
import { edit, post, postNote, remove } from "../posting.js";
import type { Channel, Message } from "../types.js";
import type { World } from "../world.js";
import { hasBot, type Method, method, visibleChannel } from "./method.js";

const UPDATE_TEXT_LIMIT = 4000;

const Metadata = z.object({
  event_type: z.string().regex(/^[\w-]+$/),
  event_payload: z.record(z.string(), z.unknown()),
});

const scope = "chat:write";
const sent = contentArguments.extend({ channel: z.string(), metadata: z.unknown().optional() });

export const chatMethods: Record<string, Method> = {
  "chat.postMessage": method(
    { tier: "posting", scope, args: sent.extend({ reply_broadcast: z.boolean().optional() }) },
    (world, args) => {
      const channel = writableChannel(world, args.channel).id;
      const { stored, warning } = readMetadata(args.metadata);
      const { message } = post(world, {
        ...contentOf(args),
        ...FROM_APP,
        ...stored,
        ...(args.thread_ts && args.reply_broadcast && { subtype: "thread_broadcast" }),
        channel,
        thread_ts: args.thread_ts,
        previews: allowsPreviews(args),
      });
      return { channel, ts: message.ts, message: world.history.onWire(message), ...warning };
    },
  ),

  "chat.update": method({ tier: 3, scope, args: sent.extend({ ts: z.string() }) }, (world, args) => {
    const previous = storedMessage(world, args.channel, args.ts);
    if (previous.bot_id !== BOT_ID) throw new ApiError("cant_update_message");
    if (world.workspace.channel(args.channel).is_archived) throw new ApiError("is_inactive");
    if ((args.text ?? "").length > UPDATE_TEXT_LIMIT) throw new ApiError("msg_too_long");
    const { stored, warning } = readMetadata(args.metadata);
    // Unlike a post, an update links names unless it is told not to.
    const content = contentOf({ ...args, link_names: args.link_names || args.parse !== "none" });
    const message = edit(world, previous, { ...content, ...stored });
    const { channel, ts, text } = message;
    return { channel, ts, text, message: world.history.onWire(message), ...warning };
  }),

  "chat.postEphemeral": method({ tier: 4, scope, args: sent.extend({ user: z.string() }) }, (world, args) => {
    const { id: channel, members } = writableChannel(world, args.channel);
    if (!members.includes(args.user)) throw new ApiError("user_not_in_channel");
    const { thread_ts } = args;
    const content = contentOf(args);
    // Slack accepts a note for a thread that has no replies, and shows it to nobody.
    if (thread_ts && world.history.replies(channel, thread_ts).length === 0) {
      return { message_ts: world.history.nextTs() };
    }
    return { message_ts: postNote(world, { ...content, channel, thread_ts, visibleTo: args.user }).ts };
  }),

  "chat.delete": method({ tier: 3, scope, args: z.object({ channel: z.string(), ts: z.string() }) }, (world, args) => {
    const message = storedMessage(world, args.channel, args.ts);
    if (message.bot_id !== BOT_ID) throw new ApiError("cant_delete_message");
    remove(world, message);
    return args;
  }),

  "chat.getPermalink": method(
    { tier: "high", args: z.object({ channel: z.string(), message_ts: z.string() }) },
    (world, args) => {
      const { channel, ts, thread_ts } = storedMessage(world, args.channel, args.message_ts);
      const query = thread_ts ? `?thread_ts=${thread_ts}&cid=${channel}` : "";
      return { channel, permalink: `${world.origin}/archives/${channel}/p${ts.replace(".", "")}${query}` };
    },
  ),
};

/** A user's id stands for their direct messages with the app. */
function writableChannel(world: World, id: string): Channel {
  const { workspace, manifest } = world;
  const channel = workspace.users.get(id) ? workspace.directChannel(id) : visibleChannel(world, id);
  if (channel.is_archived) throw new ApiError("is_archived");
  if (!hasBot(channel) && !scopesOf(manifest).includes("chat:write.public")) throw new ApiError("not_in_channel");
  return channel;
}

function storedMessage(world: World, channel: string, ts: string): Message {
  const message = world.history.find(visibleChannel(world, channel).id, ts);
  if (!message || message.subtype === "tombstone") throw new ApiError("message_not_found");
  return message;
}

/** Faulty metadata does not fail a post: the message goes out without it. */
function readMetadata(given: unknown): { stored?: Pick<Message, "metadata">; warning?: object } {
  if (given === undefined) return {};
  const { data: metadata } = Metadata.safeParse(given);
  if (metadata) return { stored: { metadata } };
  const warning = "invalid_metadata_schema";
  return { warning: { warning, response_metadata: { warnings: [warning] } } };
}
