import type { Block, ViewDefinition } from "./block-kit.js";

export interface User {
  id: string;
  name: string;
  real_name: string;
  team_id: string;
  tz: string;
  is_admin: boolean;
  is_owner: boolean;
  is_restricted: boolean;
  is_bot: boolean;
  is_stranger: boolean;
  deleted: boolean;
}

export interface Group {
  id: string;
  handle: string;
  users: string[];
}

export interface Channel {
  id: string;
  name: string;
  /** Slack's words for a public channel, a private channel and a direct message. */
  type: "channel" | "group" | "im";
  members: string[];
  is_archived: boolean;
}

/** What a message would do to the people who read it. */
export interface Exposure {
  /** `@channel`, `@here`, `@everyone`, and the ids of users and groups. */
  pings: string[];
  /** Addresses that Slack would fetch for a preview. */
  unfurls: string[];
  /** Links whose label is not their target. */
  disguisedLinks: { url: string; label: string }[];
}

export interface Content {
  text: string;
  blocks?: Block[];
}

export interface Attachment {
  id: string;
  name: string;
  mimetype: string;
  size: number;
}

export interface Message extends Content, Exposure {
  channel: string;
  ts: string;
  user: string;
  subtype?: "channel_join" | "file_share" | "thread_broadcast" | "tombstone";
  files?: Attachment[];
  bot_id?: string;
  app_id?: string;
  thread_ts?: string;
  parent_user_id?: string;
  edited?: { user: string; ts: string };
  metadata?: { event_type: string; event_payload: Record<string, unknown> };
  /** False if it was posted with both kinds of preview switched off. */
  previews: boolean;
  /** Set on an ephemeral message: the one person who sees it. */
  visibleTo?: string;
}

export type View = ViewDefinition & {
  id: string;
  hash: string;
  /** By block id: what the app answered to the last submission. */
  errors?: Record<string, string>;
};

export interface SlackEvent {
  type: "event_callback";
  event_id: string;
  event_time: number;
  event: { type: string; [field: string]: unknown };
  [field: string]: unknown;
}

/** How the app answered something that Slack sent it. */
export interface Ack {
  acked: boolean;
  /** What the ack carried, if anything. */
  body?: Record<string, unknown>;
  /** The ack came, but more than three seconds had passed on the clock. */
  late: boolean;
}
