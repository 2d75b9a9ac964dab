import type { Tokens } from "marked";
import stringWidth from "string-width";
import { spansOf } from "../../markdown/inline.js";
import { type Span, textOf } from "../../markdown/span.js";
import { clip } from "./literal.js";
import type { Passage } from "./passage.js";
import { joined, revealed } from "./spans.js";

/** Slack wraps longer lines of preformatted text, which scrambles the columns. */
const MAX_WIDTH = 80;
const MAX_LABEL = 40;
const GAP = " | ";

type Cell = Span[];

/** Aligned columns if they fit across a message, else a list with one item for each row. */
export function tablePassages(table: Tokens.Table, quotes: number): Passage[] {
  const rows = [table.header, ...table.rows].map((row) => row.map((cell) => revealed(spansOf(cell.tokens))));
  const grid = aligned(rows, table.align);
  return grid ? [{ kind: "code", quotes, spans: grid }] : listed(rows, quotes);
}

function aligned(styledRows: Cell[][], align: Tokens.Table["align"]): Span[] | undefined {
  const rows = styledRows.map((row) => row.map((cell) => cell.map(unstyled)));
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 1, widthOf(cell));
  }
  if (widths.reduce((sum, width) => sum + GAP.length + width, -GAP.length) > MAX_WIDTH) return undefined;

  const lines = rows.map((row) =>
    joined(
      row.map((cell, column) => padded(cell, widths[column] ?? 0, align[column], column === row.length - 1)),
      GAP,
    ),
  );
  const rule = [{ text: widths.map((width) => "-".repeat(width)).join("-+-") }];
  return joined(lines.toSpliced(1, 0, rule), "\n");
}

function listed([header = [], ...rows]: Cell[][], quotes: number): Passage[] {
  // Every row repeats the labels, so they are kept short, and the header is shown whole once.
  const labels = header.map((cell) => clip(textOf(cell), MAX_LABEL));
  const field = (cell: Cell, column: number): Cell[] => {
    if (cell.length === 0) return [];
    return [labels[column] ? [{ text: `${labels[column]}: `, style: { bold: true } }, ...cell] : cell];
  };
  const titles = joined(header, GAP).map((span): Span => ({ ...span, style: { ...span.style, bold: true } }));
  return [
    { kind: "heading", quotes, spans: titles },
    ...rows.map((row): Passage => ({ kind: "item", indent: 0, quotes, spans: joined(row.flatMap(field), "\n") })),
  ];
}

/** Preformatted text has no styles, and a struck-out price must not pass for a current one. */
function unstyled({ text, style, link }: Span): Span {
  return style?.strike ? { text: `~~${text}~~` } : { text, link };
}

function widthOf(cell: Cell): number {
  const text = textOf(cell);
  // Measuring is quadratic on Node 20, and a cell this long is too wide anyway.
  return text.length > 4 * MAX_WIDTH ? Infinity : stringWidth(text);
}

function padded(cell: Cell, width: number, align: Tokens.TableCell["align"] | undefined, last: boolean): Cell {
  const spare = width - widthOf(cell);
  const before = align === "right" ? spare : align === "center" ? Math.floor(spare / 2) : 0;
  return [{ text: " ".repeat(before) }, ...cell, { text: last ? "" : " ".repeat(spare - before) }];
}
