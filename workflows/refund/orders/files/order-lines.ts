import type { Readable } from "node:stream";
import { CountersignError } from "countersign";
import { unreadable } from "./errors.js";
import type { Header } from "./header.js";
import { type Field, headingKey } from "./layouts.js";
import { readTable } from "./table.js";

const TOTALS_LABEL = /^(?:(?:grand |sub-?)?totals?(?: \(.*\)| [a-z]{3})?|sum|summe|gesamt(?:summe)?|totaal|totale):?$/i;

/** One row of the file, with its cells found by what they mean. */
export class Line {
  constructor(
    readonly header: Header,
    readonly row: number,
    readonly cells: string[],
  ) {}

  /** False also where the row stops short of the column. */
  has(field: Field): boolean {
    return (this.header.columns[field]?.index ?? Number.POSITIVE_INFINITY) < this.cells.length;
  }

  /** Without the wrappings that keep a spreadsheet from changing it: '007 and ="007". */
  text(field: Field): string {
    const column = this.header.columns[field];
    if (!column) return "";
    const cell =
      this.cells[column.index]?.trim() || column.spares?.map((at) => this.cells[at]?.trim()).find(Boolean) || "";
    return /^['="]/.test(cell) ? cell.replace(/^'|^=?"(.*)"$/, "$1").trim() : cell;
  }

  /** Adds the row and the column to whatever `parse` refuses. */
  read<T>(field: Field, parse: (text: string) => T): T {
    try {
      return parse(this.text(field));
    } catch (error) {
      throw error instanceof CountersignError ? this.refuse(field, error.code, error.message) : error;
    }
  }

  refuse(field: Field, code: string, cause: string): CountersignError {
    return unreadable(code, cause, this.row, this.header.columns[field]?.heading);
  }
}

/** The rows that should each be an order or a payment, in batches that are never empty. */
export async function* readOrderLines(bytes: Readable): AsyncGenerator<Line[]> {
  let width: number | undefined;
  let allFull = true;
  // Only as the last row is a lone amount a sum. Anywhere else it is an order that has lost its id.
  let unlabelledSum: Line | undefined;
  for await (const { header, firstRow, cells, unterminated } of readTable(bytes)) {
    const lines: Line[] = [];
    for (const [offset, row] of cells.entries()) {
      const line = new Line(header, firstRow + offset, row);
      if (isFurniture(line)) {
        refuseOtherHeader(line);
        continue;
      }
      width ??= row.length;
      if (row.length > header.width && (row.length !== width || row.slice(header.width).some(isFilled))) {
        throw tooWide(line);
      }
      if (unterminated && allFull && header.layout !== "sheet" && row.length < header.width) {
        throw unreadable("file_cut_short", "The file ends in the middle of this row. Download it again.", line.row);
      }
      allFull &&= row.length >= header.width;
      if (isContinuation(line)) continue;
      if (unlabelledSum) lines.push(unlabelledSum);
      unlabelledSum = holdsOnlyFigures(line) ? line : undefined;
      if (!unlabelledSum) lines.push(line);
    }
    if (lines.length > 0) yield lines;
  }
}

/** What people and spreadsheets put around the orders: gaps, totals, notes, the header again. */
function isFurniture(line: Line): boolean {
  const first = line.cells.find(isFilled)?.trim();
  if (first === undefined) return true;
  const total = line.text("total");
  const id = line.text("orderId") || line.text("id");
  if (total === line.header.columns.total?.heading || TOTALS_LABEL.test(id)) return true;
  // A totals row can have summed the order numbers too, so an id alone does not make it an order.
  if (TOTALS_LABEL.test(first)) return !id || !(line.text("date") || line.text("status") || line.text("currency"));
  return !total && line.cells.filter(isFilled).length === 1 && isNote(first);
}

/** Two exports that were pasted together may have their columns in different orders. */
function refuseOtherHeader({ header, cells, row }: Line): void {
  if (!cells.some(isFilled)) return;
  const { orderId, id, total } = header.columns;
  const keys = cells.map((cell) => headingKey(cell.slice(0, 80)));
  const isHeader = [orderId ?? id, total].every((column) => column && keys.includes(headingKey(column.heading)));
  if (isHeader && Object.values(header.columns).some(({ index, heading }) => keys[index] !== headingKey(heading)))
    throw unreadable(
      "second_header",
      "This header has other columns than the first. Import the parts one by one.",
      row,
    );
}

/** Words, as opposed to an id with a space in it, or an order written with another delimiter. */
function isNote(cell: string): boolean {
  const isId = /^[^\s:]+ \S+$/.test(cell) && /\d/.test(cell);
  return /\p{L}{2}:? /u.test(cell) && !isId && !/[;\t|]/.test(cell) && cell.split(",").length < 3;
}

/** A further line item of an order whose money is on another row. */
function isContinuation(line: Line): boolean {
  if (line.text("total") || line.text("refunded") || line.text("refundItems")) return false;
  if (line.header.layout === "shopify") return !line.text("status");
  return line.text("lineItem") !== "" && !line.text("paymentId") && !line.text("currency");
}

function holdsOnlyFigures(line: Line): boolean {
  const hasId = line.text("orderId") !== "" || line.text("id") !== "";
  return !hasId && !line.text("date") && !line.cells.some((cell) => /\p{L}/u.test(cell));
}

function tooWide({ row, cells, header }: Line): CountersignError {
  return unreadable(
    "too_many_cells",
    `The row has ${cells.length} cells and the header ${header.width}. An amount or text that contains the separator needs quotes around it.`,
    row,
  );
}

function isFilled(cell: string): boolean {
  return cell.trim() !== "";
}
