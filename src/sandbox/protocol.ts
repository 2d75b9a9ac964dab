import { z } from "zod";
import { block } from "./slack/block-kit.js";
import type { SlashCommand } from "./slack/manifest.js";
import type { Channel, Message, User, View } from "./slack/types.js";

/** Who is looking, and at what. `place` is a channel's id or `home`. */
export const Outlook = z.object({
  user: z.string().optional(),
  place: z.string().optional(),
  thread: z.string().optional(),
  /** How many of the newest messages to show. */
  limit: z.coerce.number().int().positive().default(50),
});
export type Outlook = z.infer<typeof Outlook>;

const deed = z.discriminatedUnion("type", [
  z.object({ type: z.literal("send"), channel: z.string(), thread: z.string().optional(), text: z.string().min(1) }),
  /** The file's bytes are the body of the request. */
  z.object({ type: z.literal("share"), channel: z.string(), text: z.string(), name: z.string().min(1) }),
  z.object({
    type: z.literal("click"),
    on: z.union([z.object({ channel: z.string(), ts: z.string() }), z.object({ view: z.string() })]),
    /** As they were on the screen, so that a click never lands on a newer version than the person saw. */
    blocks: z.array(block),
    button: z.object({ block_id: z.string().optional(), action_id: z.string().optional() }),
  }),
  z.object({ type: z.literal("submit"), answers: z.record(z.string(), z.array(z.string())) }),
  z.object({ type: z.literal("closeModal") }),
  z.object({ type: z.literal("openHome") }),
]);
export type Deed = z.infer<typeof deed>;

export const Action = z.object({ user: z.string(), deed });
export type Action = z.infer<typeof Action>;

/** Empty if all went well. */
export interface Verdict {
  problem?: string;
  /** By block id, when a modal's inputs are at fault. */
  fields?: Record<string, string>;
}

export interface Conversation extends Pick<Channel, "id" | "name" | "type" | "is_archived"> {
  hasApp: boolean;
  /** The `ts` of the newest message that someone else wrote. */
  latest?: string;
}

export type ShownMessage = Message & { replies: number };

/** Everything that the page shows one person. */
export interface Screen {
  user: string;
  app: { id: string; name: string; hasHome: boolean; commands: readonly SlashCommand[] };
  users: User[];
  /** What to show for a mention of a user, a group or a channel. */
  names: Record<string, string>;
  conversations: Conversation[];
  /** The open conversation. Absent on App Home. */
  open?: Conversation & { messages: ShownMessage[]; hasEarlier: boolean };
  /** The root, then its replies. */
  thread?: ShownMessage[];
  home?: View;
  modal?: View;
  hints: readonly string[];
}
