import type { KnownBlock } from "@slack/web-api";
import { reveal } from "../../markdown/invisible.js";
import type { Span } from "../../markdown/span.js";
import type { Json } from "../../workflow/json.js";
import type { View } from "../../workflow/request.js";
import { layOutPages } from "../text/layout.js";
import { markdownPages } from "../text/markdown.js";
import { pagesOf } from "../text/pages.js";
import { joined as joinedSpans } from "../text/spans.js";

export const TITLE_LENGTH = 150;
/** Slack refuses a message near 13,000 characters of blocks. The rest is for what a card has around its content. */
const PAGE_BUDGET = 7500;
const PAGE_BLOCKS = 35;

/** The same for review and for publication, so that what is published looks as it did when it was approved. */
export function bodyPages(body: string): Promise<KnownBlock[][]> {
  return layOutPages(body, PAGE_BUDGET);
}

/** All that a reviewer has to see, one page to a message. A single page goes on the card itself. */
export async function contentPages({ title, body, fields = [] }: View): Promise<KnownBlock[][]> {
  const overlong = reveal(title).length > TITLE_LENGTH ? [[{ text: title }]] : [];
  const labelled = fields.map(({ label, value }): Span[] => [
    { text: `${label}:`, style: { bold: true } },
    { text: ` ${value}` },
  ]);
  const spans = joinedSpans([...overlong, ...labelled], "\n");
  const facts = spans.length > 0 ? pagesOf([{ kind: "prose", quotes: 1, spans }], PAGE_BUDGET) : [];
  const pages = await bodyPages(body);
  const joined = [...(facts.at(-1) ?? []), ...(pages[0] ?? [])];
  const fits = joined.length <= PAGE_BLOCKS && JSON.stringify(joined).length <= PAGE_BUDGET;
  return fits ? [...facts.slice(0, -1), joined, ...pages.slice(1)] : [...facts, ...pages];
}

/** Text as the Markdown it is, and so is the `text` of a result that has one. Other values as JSON. */
export function outputPages(outputs: Json[]): Promise<KnownBlock[][]> {
  const shown = (output: Json): string => {
    const text = typeof output === "string" ? output : (output as { text?: Json } | null)?.text;
    return typeof text === "string" ? text : ["```", JSON.stringify(output, null, 2), "```"].join("\n");
  };
  return bodyPages(outputs.map(shown).join("\n\n"));
}

export function opening(body: string): KnownBlock[] {
  return markdownPages(body.slice(0, 6000), 1800)[0] ?? [];
}
