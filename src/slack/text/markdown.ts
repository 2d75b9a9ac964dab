import type { KnownBlock } from "@slack/web-api";
import type { MarkedToken, Token, Tokens } from "marked";
import { checkbox, spansOf } from "../../markdown/inline.js";
import { lex } from "../../markdown/lexer.js";
import { type Span, textOf } from "../../markdown/span.js";
import { pagesOf } from "./pages.js";
import type { Passage } from "./passage.js";
import { joined } from "./spans.js";
import { tablePassages } from "./table.js";

const RULE = "─".repeat(20);

/** Where a block stands, and the labels of the link definitions that need no line of their own. */
type Place = { quotes: number; indent: number; shownInPlace: Set<string> };

/**
 * Markdown as pages of rich text, one page to a message. People approve what this shows, so it hides nothing: what
 * Slack cannot draw (HTML, images, link titles) appears as text, and every link shows its address.
 */
export function markdownPages(markdown: string, budget?: number): KnownBlock[][] {
  const { tokens, shownInPlace } = lex(markdown);
  return pagesOf(passagesOf(tokens, { quotes: 0, indent: 0, shownInPlace }), budget);
}

function passagesOf(tokens: Token[], place: Place): Passage[] {
  const { quotes } = place;
  const prose = (spans: Span[]): Passage[] => [{ kind: "prose", quotes, spans }];
  return (tokens as MarkedToken[]).flatMap((token): Passage[] => {
    switch (token.type) {
      case "space":
      case "checkbox":
        return [];
      case "heading":
        return [{ kind: "heading", quotes, spans: spansOf(token.tokens, headingStyle(token)) }];
      case "paragraph":
      case "text":
        return prose(spansOf(token.tokens ?? [token]));
      case "blockquote":
        return passagesOf(token.tokens, { ...place, quotes: quotes + 1 });
      case "list":
        return listPassages(token, place);
      case "table":
        return tablePassages(token, quotes);
      case "code":
        return [
          { kind: "heading", quotes, spans: [{ text: token.lang ?? "", style: { italic: true } }] },
          { kind: "code", quotes, spans: [{ text: token.text }] },
        ];
      case "hr":
        return prose([{ text: RULE }]);
      case "def":
        // Links use only the first definition of a label.
        return place.shownInPlace.delete(token.tag) ? [] : prose([{ text: token.raw.trim() }]);
      default:
        return prose([{ text: token.raw.trim() }]);
    }
  });
}

function headingStyle({ depth }: Tokens.Heading): Span["style"] {
  return depth <= 2 ? { bold: true } : { bold: true, italic: true };
}

function listPassages(list: Tokens.List, place: Place): Passage[] {
  const typed = list.items.map((item) => Number.parseInt(item.raw, 10));
  // "1. 1. 1." asks to be counted. Any other numbers may mean something (years, a countdown), so they stay.
  const counted = typed.every((number) => number === typed[0]);
  return list.items.flatMap((item, index) => {
    const number = (typed[index] ?? 0) + (counted ? index : 0);
    return itemPassages(item, list.ordered ? number : undefined, place);
  });
}

/** The item with its opening paragraphs, then whatever else it holds, since a Slack list item holds only text. */
function itemPassages(item: Tokens.ListItem, number: number | undefined, place: Place): Passage[] {
  const { quotes, indent } = place;
  const contents = passagesOf(item.tokens, { ...place, indent: indent + 1 });
  const end = contents.findIndex((part) => part.quotes !== quotes || part.kind === "item" || part.kind === "code");
  const opening = contents.splice(0, end < 0 ? contents.length : end).map((part) => part.spans);
  const spans: Span[] = [
    // Slack cannot count from zero.
    ...(number === 0 ? [{ text: "0. " }] : []),
    ...(item.tokens as MarkedToken[]).flatMap((token) => (token.type === "checkbox" ? [checkbox(token)] : [])),
    ...joined(opening.filter(textOf), "\n"),
  ];
  return [
    { kind: "item", quotes, indent, number: number || undefined, spans: spans.length > 0 ? spans : [{ text: " " }] },
    ...contents,
  ];
}
