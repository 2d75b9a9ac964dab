import type { RichTextBlock, RichTextBlockElement, RichTextList, RichTextSection } from "@slack/web-api";
import type { Span } from "../../markdown/span.js";
import { elementOf, joined, merged } from "./spans.js";

/** Slack's rich text does not nest, so a document is a flat row of these. `quotes` counts the quotes around one. */
export type Passage = { spans: Span[]; quotes: number } & (
  | { kind: "prose" | "heading" | "code" }
  | { kind: "item"; indent: number; number?: number }
);

type Item = Extract<Passage, { kind: "item" }>;

/** Slack's `offset`, the count of items before the first, is missing from its published types. */
type List = RichTextList & { offset?: number };

const MAX_INDENT = 6;

export const PARAGRAPH_BREAK = "\n\n";

/** Whether `next` goes in the same block as `previous`: paragraphs run together, and so do the items of lists. */
export function sharesBlock(previous: Passage, next: Passage): boolean {
  if (previous.quotes !== next.quotes || previous.kind === "code" || next.kind === "code") return false;
  return (previous.kind === "item") === (next.kind === "item");
}

export function continuesList(previous: Passage | undefined, next: Passage): boolean {
  if (previous?.kind !== "item" || next.kind !== "item" || previous.indent !== next.indent) return false;
  return next.number === (previous.number === undefined ? undefined : previous.number + 1);
}

/** One block for passages that share it. */
export function blockOf(passages: [Passage, ...Passage[]]): RichTextBlock {
  const [first] = passages;
  if (first.kind === "item") return { type: "rich_text", elements: listsOf(passages) };
  const spans = joined(
    passages.map((passage) => passage.spans),
    PARAGRAPH_BREAK,
  );
  return { type: "rich_text", elements: [containerOf(first, spans)] };
}

export function sectionOf(spans: Span[]): RichTextSection {
  return { type: "rich_text_section", elements: merged(spans).map(elementOf) };
}

function containerOf({ kind, quotes }: Passage, spans: Span[]): RichTextBlockElement {
  if (kind !== "code" && quotes === 0) return sectionOf(spans);
  const elements = merged(spans).map(elementOf);
  if (kind === "code") return { type: "rich_text_preformatted", elements, ...border(quotes) };
  return { type: "rich_text_quote", elements, ...border(quotes - 1) };
}

function listsOf(passages: Passage[]): List[] {
  const lists: List[] = [];
  for (const [index, passage] of passages.entries()) {
    if (passage.kind === "item" && !continuesList(passages[index - 1], passage)) lists.push(listFrom(passage));
    lists.at(-1)?.elements.push(sectionOf(passage.spans));
  }
  return lists;
}

function listFrom({ indent, number, quotes }: Item): List {
  return {
    type: "rich_text_list",
    style: number === undefined ? "bullet" : "ordered",
    elements: [],
    ...(indent > 0 && { indent: Math.min(indent, MAX_INDENT) }),
    ...(number !== undefined && number > 1 && { offset: number - 1 }),
    ...border(quotes),
  };
}

function border(quotes: number): { border?: 1 } {
  return quotes > 0 ? { border: 1 } : {};
}
