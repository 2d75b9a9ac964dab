import { CELL_PADDING, SIZE } from "./look.js";
import { type Span, textOf } from "./spans.js";

type Align = "left" | "center" | "right" | null;

/** The first row is the header. Rows may differ in length. */
export type Table = { rows: Span[][][]; align: Align[] };

/** A table that fits the page: every row has a cell for each width. `tall` rows may need more than a page. */
export type FittedTable = Table & { widths: number[]; tall: boolean };

/** The widths at which a column breaks no ordinary word, and no line. */
type Column = { index: number; least: number; most: number };

const CHARACTER_WIDTH = SIZE.table * 0.6;
const LONGEST_WORD = 18;
const LONGEST_LINE = 60;
const TALL_LINES = 15;

/** The table itself or, if its columns do not fit side by side, several that each repeat the first column. */
export function fitted({ rows, align }: Table, width: number): FittedTable[] {
  return groups(columnsOf(rows), width).map((columns) => {
    const firstNew = columns[1]?.index ?? 0;
    const widths = shared(columns, width);
    const cells = rows
      .filter((row, number) => number === 0 || firstNew <= 1 || row.length > firstNew)
      .map((row) => columns.map(({ index }) => row[index] ?? []));
    const tall = cells.some((row) => row.some((cell, column) => linesOf(cell, widths[column] ?? width) > TALL_LINES));
    return { rows: cells, align: columns.map(({ index }) => align[index] ?? null), widths, tall };
  });
}

function columnsOf(rows: Span[][][]): Column[] {
  const columns: Column[] = [];
  for (const [index, cell] of rows.flatMap((row) => [...row.entries()])) {
    const text = textOf(cell);
    const word = text.split(" ").reduce((longest, { length }) => Math.max(longest, length), 2);
    const least = Math.max(columns[index]?.least ?? 0, widthOf(Math.min(word, LONGEST_WORD)));
    const most = Math.max(columns[index]?.most ?? 0, widthOf(Math.min(text.length, LONGEST_LINE)), least);
    columns[index] = { index, least, most };
  }
  return columns;
}

function groups(columns: Column[], width: number): Column[][] {
  const result = [columns.slice(0, 2)];
  for (const column of columns.slice(2)) {
    const group = result.at(-1) ?? [];
    if (total(group, "least") + column.least <= width) group.push(column);
    else result.push([...columns.slice(0, 1), column]);
  }
  return result;
}

/** Spare room goes first to the columns that would wrap. */
function shared(columns: Column[], width: number): number[] {
  const [allLeast, allMost] = [total(columns, "least"), total(columns, "most")];
  return columns.map(({ least, most }) => {
    if (allMost <= width) return (most * width) / allMost;
    if (allLeast >= width) return (least * width) / allLeast;
    return least + ((most - least) * (width - allLeast)) / (allMost - allLeast);
  });
}

function total(columns: Column[], measure: "least" | "most"): number {
  return columns.reduce((sum, column) => sum + column[measure], 0);
}

function widthOf(characters: number): number {
  return characters * CHARACTER_WIDTH + 2 * CELL_PADDING;
}

function linesOf(cell: Span[], width: number): number {
  const text = textOf(cell);
  return widthOf(text.length) / (width - 2 * CELL_PADDING) + text.split("\n").length;
}
