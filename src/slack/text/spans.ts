import type { RichTextLink, RichTextText } from "@slack/web-api";
import { reveal } from "../../markdown/invisible.js";
import type { Span, Style } from "../../markdown/span.js";

export function joined(parts: Span[][], separator: string): Span[] {
  return parts.flatMap((part, index) => (index ? [{ text: separator }, ...part] : part));
}

/** Joins neighbours of one style and drops empty spans, which Slack refuses. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans) {
    if (span.text === "") continue;
    const last = result.at(-1);
    if (last && !last.link && !span.link && sameStyle(last.style, span.style)) last.text += span.text;
    else result.push({ ...span });
  }
  return result;
}

/** Merges first, because whether a character is suspect depends on its neighbours. */
export function revealed(spans: Span[]): Span[] {
  return merged(spans).map((span) => ({ ...span, text: reveal(span.text) }));
}

export function elementOf({ text, style, link }: Span): RichTextText | RichTextLink {
  const styled = style && { style };
  return link ? { type: "link", url: text, ...styled } : { type: "text", text, ...styled };
}

/** What a value adds to the JSON of the array that holds it. */
export function sizeOf(value: unknown): number {
  return JSON.stringify(value).length + 1;
}

function sameStyle(a: Style = {}, b: Style = {}): boolean {
  return a.bold === b.bold && a.italic === b.italic && a.strike === b.strike && a.code === b.code;
}
