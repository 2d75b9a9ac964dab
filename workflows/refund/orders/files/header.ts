import Papa from "papaparse";
import { currenciesSignedBy } from "../../money/signs.js";
import { unreadable } from "./errors.js";
import { type Field, headingKey, type Layout, layoutOf } from "./layouts.js";

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_TITLE_ROWS = 50;

interface Column {
  index: number;
  heading: string;
  /** What a heading such as "Total (EUR)" says about the amounts below it. */
  currencies?: string[];
  /** Where to look when the cell is blank: each integration puts the order id under a metadata key of its own. */
  spares?: number[];
}

export interface Header {
  row: number;
  delimiter: string;
  width: number;
  layout: Layout["name"];
  columns: Partial<Record<Field, Column>>;
}

interface Candidate {
  header: Header;
  /** Where the text below this row starts. */
  end: number;
  /** A heading that is read and appears twice. */
  repeated?: string;
}

/** The header is the first row that names an order and a total, and the delimiter is the one under which it does. */
export function findHeader(start: string): { header: Header; below: string } {
  // Excel obeys this line and does not show it.
  const text = start.replace(/^"?sep=.*\n/i, "");
  const candidates = DELIMITERS.flatMap((delimiter) => topRows(text, delimiter)).sort((a, b) => a.end - b.end);
  const found = candidates.find(({ header }) => missingFrom(header) === undefined);
  if (!found) throw noHeader(candidates.map(({ header }) => header));
  if (found.repeated) {
    throw unreadable("repeated_column", `Two columns are headed "${found.repeated}". Remove one.`, found.header.row);
  }
  return { header: found.header, below: text.slice(found.end) };
}

function topRows(text: string, delimiter: string): Candidate[] {
  const rows: Candidate[] = [];
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    step: ({ data, meta }, parser) => {
      rows.push(asHeader(data, delimiter, rows.length + 1, meta.cursor));
      if (rows.length > MAX_TITLE_ROWS) parser.abort();
    },
  });
  return rows;
}

function asHeader(cells: string[], delimiter: string, row: number, end: number): Candidate {
  const all = cells.map(asColumn);
  const keys = all.map(({ key }) => key);
  const layout = layoutOf(keys);
  const header: Header = { row, delimiter, width: cells.length, layout: layout.name, columns: {} };
  let repeated: string | undefined;
  for (const [field, wanted] of Object.entries(layout.headings) as [Field, string[]][]) {
    const [column, ...others] = wanted.flatMap((name) => all.filter(({ key }) => key === name));
    if (!column) continue;
    const hasSpares = field === "orderId" && layout.name === "stripe";
    header.columns[field] = hasSpares ? { ...column, spares: others.map(({ index }) => index) } : column;
    if (!hasSpares && field !== "lineItem" && others[0]?.key === column.key) repeated ??= column.heading;
  }
  return { header, end, repeated };
}

function asColumn(cell: string, index: number): Column & { key: string } {
  const heading = cell.slice(0, 80).trim();
  const [, name = "", sign = ""] = /^(.+?)(?: in)?[\s_([]+([^\s_()[\]]+)[)\]]?$/i.exec(heading) ?? [];
  const currencies = currenciesSignedBy(sign);
  return currencies.length > 0
    ? { index, heading, key: headingKey(name), currencies }
    : { index, heading, key: headingKey(heading) };
}

function missingFrom({ layout, columns }: Header): string | undefined {
  if (layout === "stripe" && !columns.orderId && !columns.id && !columns.paymentId && !columns.description) {
    return 'This Stripe export does not say which payment each row is. Export it again with the "id" and "Amount Refunded" columns.';
  }
  if (layout !== "stripe" && !columns.orderId) return 'The header has no "order id" column.';
  return columns.total ? undefined : 'The header has no "total" column.';
}

/** Explains by the row that comes closest to being a header. */
function noHeader(rows: Header[]): Error {
  const known = ({ columns }: Header): number => Object.keys(columns).length;
  const [closest] = rows.filter(known).sort((a, b) => known(b) - known(a));
  const cause = closest && missingFrom(closest);
  if (cause) return unreadable("missing_column", cause, closest.row);
  return unreadable(
    "no_header",
    `The first ${MAX_TITLE_ROWS} rows hold no header. Expected a Shopify, WooCommerce or Stripe export as CSV, or the columns "order id", "total" and "currency".`,
  );
}
