import { lex, reveal, type Span, spansOf } from "countersign/markdown";
import type { MarkedToken, Token, Tokens } from "marked";
import type { Table } from "./tables.js";

/** What both formats draw, so that they cannot disagree about what the Markdown says. */
export type Block =
  | { kind: "heading"; level: number; spans: Span[] }
  | { kind: "paragraph"; spans: Span[] }
  | { kind: "code"; language: string; lines: string[] }
  | { kind: "quote"; blocks: Block[] }
  | { kind: "list"; items: Item[] }
  | { kind: "table"; table: Table }
  | { kind: "rule" };

/** `box` is a task's tick box, which takes the place of a bullet. A numbered task has it at the start of `spans`. */
export type Item = { number?: number; box?: string; spans: Span[]; blocks: Block[] };

export function blocksOf(markdown: string): Block[] {
  const { tokens, shownInPlace } = lex(markdown);
  return read(tokens, shownInPlace);
}

function read(tokens: Token[], shownInPlace: Set<string>): Block[] {
  return (tokens as MarkedToken[]).flatMap((token): Block[] => {
    switch (token.type) {
      case "space":
      case "checkbox":
        return [];
      case "heading":
        return [{ kind: "heading", level: token.depth, spans: shown(token.tokens) }];
      case "paragraph":
      case "text":
        return [{ kind: "paragraph", spans: shown(token.tokens ?? [token]) }];
      case "blockquote":
        return [{ kind: "quote", blocks: read(token.tokens, shownInPlace) }];
      case "list":
        return [{ kind: "list", items: itemsOf(token, shownInPlace) }];
      case "table": {
        const rows = [token.header, ...token.rows].map((row) => row.map((cell) => shown(cell.tokens)));
        return [{ kind: "table", table: { rows, align: token.align } }];
      }
      case "code":
        return [{ kind: "code", language: reveal(token.lang ?? ""), lines: reveal(token.text).split("\n") }];
      case "hr":
        return [{ kind: "rule" }];
      default:
        if (token.type === "def" && shownInPlace.delete(token.tag)) return [];
        return [{ kind: "paragraph", spans: [{ text: reveal(token.raw.trim()) }] }];
    }
  });
}

function itemsOf(list: Tokens.List, shownInPlace: Set<string>): Item[] {
  const typed = list.items.map((item) => Number.parseInt(item.raw, 10));
  // "1. 1. 1." asks to be counted. Any other numbers may mean something (years, a countdown), so they stay.
  const counted = typed.every((number) => number === typed[0]);
  return list.items.map((item, index) => {
    const contents = read(item.tokens, shownInPlace);
    const [first, ...rest] = contents;
    const [spans, blocks] = first?.kind === "paragraph" ? [first.spans, rest] : [[], contents];
    const box = item.task ? (item.checked ? "☑" : "☐") : undefined;
    if (!list.ordered) return { box, spans, blocks };
    const number = (typed[index] ?? 0) + (counted ? index : 0);
    return { number, spans: box ? [{ text: `${box} ` }, ...spans] : spans, blocks };
  });
}

/** A task's box is drawn by its list. */
function shown(tokens: Token[]): Span[] {
  return spansOf(tokens.filter(({ type }) => type !== "checkbox")).map((span) => ({
    ...span,
    text: reveal(span.text),
  }));
}
