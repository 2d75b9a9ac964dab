import { z } from "zod";
import { ApiError } from "../errors.js";
import { FAMILY } from "../events.js";
import { BOT_USER_ID, TEAM } from "../identity.js";
import type { Channel, Message } from "../types.js";
import type { World } from "../world.js";
import { hasBot, isVisible, type Method, method, pageOf, paging, requireScope, visibleChannel } from "./method.js";

const TYPES = { public_channel: "channel", private_channel: "group", im: "im" } as const;

const inChannel = { channel: z.string() };
const bound = z
  .string()
  .regex(/^\d+(\.\d+)?$/)
  .optional();
const span = z.object({
  ...inChannel,
  oldest: bound,
  latest: bound,
  inclusive: z.boolean().default(false),
  include_all_metadata: z.boolean().default(false),
});
type Span = z.infer<typeof span>;

const listing = paging(100).extend({
  exclude_archived: z.boolean().default(false),
  types: z
    .string()
    .default("public_channel")
    .transform((types) => types.split(",").map((type) => type.trim()))
    .pipe(z.array(z.enum(["public_channel", "private_channel", "im"]))),
});

export const conversationMethods: Record<string, Method> = {
  "conversations.history": method({ tier: 3, args: paging(100, 999).extend(span.shape) }, (world, args) => {
    const messages = world.history.topLevel(readableChannel(world, args.channel)).filter(within(args));
    return messagePage(world, messages.reverse(), args);
  }),

  "conversations.replies": method(
    { tier: 3, args: paging(1000).extend({ ...span.shape, ts: z.string() }) },
    (world, args) => {
      const root = world.history.find(readableChannel(world, args.channel), args.ts);
      if (!root) throw new ApiError("thread_not_found");
      return messagePage(world, [root, ...world.history.replies(root.channel, root.ts).filter(within(args))], args);
    },
  ),

  "conversations.info": method({ tier: 3, args: z.object(inChannel) }, (world, args) => ({
    channel: describe(world, scopedChannel(world, args.channel, "read")),
  })),

  "conversations.members": method({ tier: 4, args: paging(100).extend(inChannel) }, (world, args) => {
    const { items, response_metadata } = pageOf(scopedChannel(world, args.channel, "read").members, String, args);
    return { members: items, response_metadata };
  }),

  "conversations.list": method({ tier: 2, args: listing }, (world, args) => channelPage(world, args)),

  "users.conversations": method({ tier: 3, args: listing.extend({ user: z.string() }) }, (world, args) =>
    channelPage(world, args, args.user),
  ),

  "conversations.open": method(
    { tier: 3, scope: "im:write", args: z.object({ users: z.string() }) },
    ({ workspace }, args) => {
      const user = workspace.users.get(args.users);
      if (!user) throw new ApiError("user_not_found");
      if (user.deleted) throw new ApiError("user_disabled");
      if (user.is_bot) throw new ApiError("cannot_dm_bot");
      return { channel: { id: workspace.directChannel(user.id).id } };
    },
  ),
};

function channelPage(world: World, args: z.infer<typeof listing>, member?: string): Record<string, unknown> {
  const types = args.types.map((type) => TYPES[type]);
  for (const type of types) requireScope(world, `${FAMILY[type]}:read`);
  const channels = world.workspace.channels
    .all()
    .filter((one) => types.includes(one.type) && isVisible(one) && !(args.exclude_archived && one.is_archived))
    .filter(({ members }) => !member || members.includes(member));
  const { items, response_metadata } = pageOf(channels, ({ id }) => id, args);
  return { channels: items.map((channel) => describe(world, channel)), response_metadata };
}

function scopedChannel(world: World, id: string, access: "read" | "history"): Channel {
  const channel = visibleChannel(world, id);
  requireScope(world, `${FAMILY[channel.type]}:${access}`);
  return channel;
}

function readableChannel(world: World, id: string): string {
  if (!hasBot(scopedChannel(world, id, "history"))) throw new ApiError("not_in_channel");
  return id;
}

function within({ oldest, latest, inclusive }: Span): (message: Message) => boolean {
  const from = Number(oldest ?? 0);
  const to = Number(latest ?? Number.POSITIVE_INFINITY);
  return ({ ts }) => (inclusive ? from <= Number(ts) && Number(ts) <= to : from < Number(ts) && Number(ts) < to);
}

function messagePage(world: World, all: Message[], args: Span & { limit: number }): Record<string, unknown> {
  const { items, ...more } = pageOf(all, ({ ts }) => ts, args);
  return { messages: items.map((message) => world.history.onWire(message, args.include_all_metadata)), ...more };
}

function describe({ workspace }: World, channel: Channel): Record<string, unknown> {
  const { id, name, type, members, is_archived } = channel;
  if (type === "im") return { id, is_im: true, is_archived, user: members.find((member) => member !== BOT_USER_ID) };
  return {
    id,
    name,
    is_archived,
    is_channel: true,
    is_im: false,
    is_private: type === "group",
    is_member: hasBot(channel),
    is_ext_shared: members.some((member) => workspace.user(member).team_id !== TEAM.id),
  };
}
