import { z } from "zod";
import type { Remedy } from "../../runtime/reports/stalled.js";
import type { Response } from "../../runtime/reviews/respond.js";
import type { Mail } from "../../store/mail.js";
import type { Json } from "../../workflow/json.js";
import type { Reader } from "../out/notes.js";
import { threadLane } from "../post-names.js";
import type { Thread } from "../views/modals.js";

/** Something asked of Countersign itself. `target` is a run, a request or, for `stalled`, where the page starts. */
export type Order = {
  order: Remedy | "stalled" | "show" | "mine" | "hand-over" | "rerun" | "stand-in";
  target: string;
  /** People or a channel that were picked, and for a stand-in the last day. */
  picked?: string[];
  /** What was filled into a form. */
  filled?: Json;
};

/** What someone did in Slack, as the inbox keeps it. */
export type Incoming =
  | { kind: "start"; from: Reader & { channel: string }; direct: boolean; workflow: string; input: Json; title: string }
  | { kind: "response"; from: Reader; thread: Thread; request: string; response: Response; route: "button" | "modal" }
  | { kind: "reply"; from: Reader; thread: Thread; ts: string; text: string; isBot: boolean }
  | ({ kind: "order"; from: Reader } & Order)
  | { kind: "subcommand"; from: Reader; workflow: string; name: string; input: Json }
  | { kind: "files"; from: Reader; channel: string; files: string[]; text: string }
  | { kind: "card-trouble"; channel: string; ts?: string }
  | { kind: "direct-message"; from: Reader }
  | { kind: "changed-reply"; from: Reader }
  | { kind: "joined"; channel: string };

export type IncomingOf<Kind extends Incoming["kind"]> = Extract<Incoming, { kind: Kind }>;

/** A message as events and thread reads both give it. Edits, deletions and the like have other subtypes. */
export const SlackMessage = z.object({
  subtype: z.enum(["thread_broadcast", "file_share", "channel_join", "group_join"]).optional(),
  user: z.string(),
  bot_id: z.string().optional(),
  text: z.string().default(""),
  ts: z.string().regex(/^\d+\.\d+$/),
  thread_ts: z.string().optional(),
});

/** A Slack timestamp in microseconds. */
export function positionOf(ts: string): number {
  const [seconds = "", fraction = ""] = ts.split(".");
  return Number(seconds) * 1e6 + Number(fraction.padEnd(6, "0").slice(0, 6));
}

/** Channel and `ts` make the id, so a reply counts once however often and by whatever way it arrives. */
export function replyMail(thread: Thread, { user, bot_id, text, ts }: z.output<typeof SlackMessage>): Mail<Incoming> {
  const from = { user, channel: thread.channel, thread: thread.ts };
  const payload: Incoming = { kind: "reply", from, thread, ts, text, isBot: bot_id !== undefined };
  return { id: `${thread.channel} ${ts}`, lane: threadLane(thread), position: positionOf(ts), payload };
}
