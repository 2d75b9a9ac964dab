import type { Readable } from "node:stream";
import Papa from "papaparse";
import { unreadable } from "./errors.js";
import { findHeader, type Header } from "./header.js";
import { readText } from "./text.js";

export const MAX_ROW_LENGTH = 1_000_000;

/** Consecutive rows below the header. */
export interface Rows {
  header: Header;
  /** The first one's number in a spreadsheet, where a quoted line break starts no row. */
  firstRow: number;
  cells: string[][];
  /** The file ends in this row, with no line break after it. */
  unterminated: boolean;
}

export async function* readTable(bytes: Readable): AsyncGenerator<Rows> {
  let header: Header | undefined;
  let pending = "";
  let nextRow = 1;

  // Papa's own streaming neither bounds a row nor reports bad quotes, so its parser is given the text piece by piece.
  function takeRows(header: Header, unterminated: boolean): Rows {
    const parser = new Papa.Parser({ delimiter: header.delimiter, newline: "\n" });
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(pending, 0, !unterminated);
    const badQuote = errors.find(({ row = 0 }) => row < data.length);
    if (badQuote) {
      const cause = 'A quote (") is opened and not closed. Inside a quoted cell, a quote is written twice.';
      throw unreadable("unclosed_quote", cause, nextRow + (badQuote.row ?? 0));
    }
    const firstRow = nextRow;
    nextRow += data.length;
    pending = pending.slice(meta.cursor);
    return { header, firstRow, cells: data, unterminated };
  }

  for await (const piece of readText(bytes)) {
    if (header) pending += piece;
    else {
      ({ header, below: pending } = findHeader(piece));
      nextRow = header.row + 1;
    }
    yield takeRows(header, false);
    if (pending.length > MAX_ROW_LENGTH) {
      throw unreadable("row_too_long", "The row is over a million characters long. Is a quote left unclosed?", nextRow);
    }
  }
  if (!header) throw unreadable("no_orders", "The file is empty.");
  if (pending) yield takeRows(header, true);
}
