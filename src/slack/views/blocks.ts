import type { Button, KnownBlock, PlainTextElement, SectionBlock } from "@slack/web-api";
import { reveal } from "../../markdown/invisible.js";
import { isProgram, PROGRAM_PREFIX } from "../../review/programs.js";
import type { Remedy } from "../../runtime/reports/stalled.js";
import { isGroup } from "../people.js";
import { permalink } from "../post-names.js";
import { clip, escape as escapeText, literalPages } from "../text/literal.js";

export interface Message {
  /** What notifications show. It is mrkdwn, so users' text in it must be escaped. */
  text: string;
  blocks: KnownBlock[];
}

export type Action =
  Remedy | "approve" | "revise" | "reject" | "answer" | "edit" | "restore" | "hand-over" | "rerun" | "stalled";

export function plain(text: string, max: number): PlainTextElement {
  return { type: "plain_text", text: clip(reveal(text).trim(), max) || " ", emoji: false };
}

/** `mrkdwn` must be our own words, with anything else passed through `safe`. */
export function section(mrkdwn: string): SectionBlock {
  return { type: "section", text: { type: "mrkdwn", text: mrkdwn, verbatim: true } };
}

export function context(mrkdwn: string): KnownBlock {
  return { type: "context", elements: [{ type: "mrkdwn", text: mrkdwn, verbatim: true }] };
}

export function button(action: Action, label: string, value: string, extra: Partial<Button> = {}): Button {
  return { type: "button", action_id: action, text: plain(label, 75), value, ...extra };
}

export function confirming(question: string, text: string, yes: string): Partial<Button> {
  return {
    style: "danger",
    confirm: { title: plain(question, 100), text: plain(text, 300), confirm: plain(yes, 30), deny: plain("Back", 30) },
  };
}

export function actions(...elements: Button[]): KnownBlock {
  return { type: "actions", elements };
}

export function say(mrkdwn: string, ...more: KnownBlock[]): Message {
  return { text: mrkdwn, blocks: [section(mrkdwn), ...more] };
}

/** Anyone's text, made fit for one line of mrkdwn. `max` holds after escaping. */
export function safe(text: string, max = 150): string {
  const line = text
    .slice(0, 2 * max)
    .replace(/\s+/g, " ")
    .trim();
  for (let length = max; ; length = Math.floor(length / 2)) {
    const escaped = escapeText(clip(line, length));
    if (escaped.length <= max + 50) return escaped;
  }
}

/** An error's message, in which a channel id becomes a link. */
export function problem(message: string): string {
  return safe(message, 600).replace(/#([CG][A-Z\d]{4,})\b/g, "<#$1>");
}

/** Quotes as much as fits in `budget` characters of blocks, and says so if that is not all. */
export function excerpt(text: string, budget: number): KnownBlock[] {
  const [first = [], ...rest] = literalPages(text.slice(0, 2 * budget), budget);
  return rest.length > 0 ? [...first, context("(It goes on.)")] : first;
}

export function mention(id: string): string {
  if (isProgram(id)) return `the program \`${id.slice(PROGRAM_PREFIX.length)}\``;
  if (isGroup(id)) return `<!subteam^${id}>`;
  return /^[UW][A-Z\d]+$/.test(id) ? `<@${id}>` : safe(id, 60);
}

export function mentions(ids: readonly string[], most = 25): string {
  const shown = ids.slice(0, most).map(mention).join(", ");
  return ids.length > most ? `${shown} and ${ids.length - most} more` : shown;
}

export function channelLink(id: string): string {
  if (id.startsWith("D")) return "the requester's direct messages";
  return /^[CG][A-Z\d]+$/.test(id) ? `<#${id}>` : safe(id, 80);
}

export function cardLink(
  workspaceUrl: string,
  card: { channel: string; ts: string | null } | undefined,
): string | undefined {
  return card?.ts ? `<${permalink(workspaceUrl, card.channel, card.ts)}|Open the card>` : undefined;
}

/** Shown in each reader's own time zone. */
export function when(time: number): string {
  return `<!date^${Math.floor(time / 1000)}^{date_short_pretty} at {time}|${new Date(time).toISOString().slice(0, 16)} UTC>`;
}
