import { randomUUID } from "node:crypto";
import { NOT_ACKED } from "./delivery.js";
import { BOT_USER_ID, SENDER, TEAM } from "./identity.js";
import { scopesOf, subscribesTo } from "./manifest.js";
import type { Ack, Channel, SlackEvent } from "./types.js";
import type { World } from "./world.js";

/** How scopes and subscriptions name each type of channel: `groups:history`, `message.groups`. */
export const FAMILY: Record<Channel["type"], string> = { channel: "channels", group: "groups", im: "im" };

export interface DeliveryOptions {
  /** With `false` the app is never sent the event. */
  deliver?: boolean;
  /** The first copy that reaches the app is this retry (1 to 3). */
  retry?: number;
}

export interface Announcement {
  event: SlackEvent;
  ack: Promise<Ack>;
}

/** Sends an event, if the manifest subscribes to it. */
export function announce(
  world: World,
  subscription: string,
  fields: SlackEvent["event"],
  { deliver = true, retry }: DeliveryOptions = {},
): Announcement {
  const event: SlackEvent = {
    ...SENDER,
    type: "event_callback",
    team_id: TEAM.id,
    event_id: `Ev${randomUUID().replaceAll("-", "").toUpperCase()}`,
    event_time: Math.floor(world.clock.now() / 1000),
    authorizations: [{ team_id: TEAM.id, user_id: BOT_USER_ID, is_bot: true, is_enterprise_install: false }],
    event: fields,
  };
  const isSent = deliver && subscribesTo(world.manifest, subscription);
  return { event, ack: isSent ? world.delivery.sendEvent(event, retry) : Promise.resolve(NOT_ACKED) };
}

/** Sends a `message` event, if the app is in the channel and may read it. */
export function announceMessage(
  world: World,
  channel: string,
  fields: Record<string, unknown>,
  { deliver = true, retry }: DeliveryOptions = {},
): Announcement {
  const { type, members } = world.workspace.channel(channel);
  const canRead = members.includes(BOT_USER_ID) && scopesOf(world.manifest).includes(`${FAMILY[type]}:history`);
  const event = { type: "message", ...fields, channel, channel_type: type, event_ts: fields.ts };
  return announce(world, `message.${FAMILY[type]}`, event, { deliver: deliver && canRead, retry });
}
