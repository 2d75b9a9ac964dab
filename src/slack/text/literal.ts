import type { KnownBlock, RichTextBlock } from "@slack/web-api";
import { reveal } from "../../markdown/invisible.js";
import { graphemeBoundary } from "./graphemes.js";
import { pagesOf } from "./pages.js";
import { blockOf } from "./passage.js";

const BARE_BROADCAST = /(?<![a-z\d])@(?=(?:here|channel|everyone|group)(?![a-z\d]))/gi;

/** Text exactly as written: nothing in it formats, links or pings. */
export function literal(text: string): RichTextBlock {
  return literalBlock(text, 0);
}

export function quoted(text: string): RichTextBlock {
  return literalBlock(text, 1);
}

/** Quoted text of any length, one page to a message. */
export function literalPages(text: string, budget?: number): KnownBlock[][] {
  return text.trim() === "" ? [] : pagesOf([{ kind: "prose", quotes: 1, spans: [{ text }] }], budget);
}

/** For mrkdwn and a message's fallback `text`. The result may be longer, so clip first. */
// biome-ignore lint/suspicious/noShadowRestrictedNames: the global of this name is deprecated and unused
export function escape(text: string): string {
  return reveal(text)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(BARE_BROADCAST, "@\u200B");
}

/** At most `max` UTF-16 units, the ellipsis included. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  return max < 1 ? "" : `${text.slice(0, graphemeBoundary(text, max - 1)).trimEnd()}…`;
}

function literalBlock(text: string, quotes: number): RichTextBlock {
  // Slack refuses empty text.
  return blockOf([{ kind: "prose", quotes, spans: [{ text: reveal(text) || " " }] }]);
}
