import { CountersignError } from "countersign";
import { isCurrency } from "../../money/currencies.js";
import { minorUnits, splitAmount, type WrittenAmount } from "../../money/parse-amount.js";
import { currenciesSignedBy } from "../../money/signs.js";
import type { Conventions } from "./conventions.js";
import { parseDate } from "./dates.js";
import { identify } from "./identity.js";
import type { Field } from "./layouts.js";
import type { Line } from "./order-lines.js";
import { isDisputed, statusOf } from "./statuses.js";

export interface OrderRow {
  /** As a spreadsheet numbers it. */
  row: number;
  orderId: string;
  /** In upper case. */
  currency: string;
  /** In minor units; 0 for an order that was never paid. */
  paid: number;
  /** In minor units; absent when the file cannot tell. It can exceed `paid`. */
  refunded?: number;
  /** The status says that part was refunded and the file does not say how much: the balance is unknown. */
  partlyRefunded?: true;
  /** YYYY-MM-DD. */
  placedAt?: string;
  /** A Stripe ch_, py_ or pi_ id. */
  paymentId?: string;
  /** Another provider's id, by which rows that repeat a payment are known. */
  reference?: string;
  /** One of the known statuses, in lower case with underscores. */
  status?: string;
  disputed?: boolean;
  /** True where the rows of one order add up, false where they repeat it. */
  isPayment: boolean;
}

/** A blank, or the dash that an accounting format shows for zero. */
const NOTHING = /^\p{Sc}?\s*(?:[-–—]\s*)?\p{Sc}?$/u;

export function toOrderRow(line: Line, conventions: Conventions): OrderRow {
  const { orderId, paymentId, reference, isPayment } = identify(line);
  if (!line.text("total")) throw line.refuse("total", "invalid_amount", "The total is missing.");
  const total = splitAmount(NOTHING.test(line.text("total")) ? "0" : line.text("total"));
  const currency = currencyIn(line, total, conventions.currency);
  const amount = (field: Field, written: WrittenAmount | undefined): number =>
    line.read(field, () => {
      if (!written && /\dE[+-]?\d/i.test(line.text(field))) {
        throw new CountersignError("invalid_amount", "Scientific notation can drop digits. Format it as a number.");
      }
      const headed = line.header.columns[field]?.currencies;
      const signed = written && headed ? { ...written, signs: [...written.signs, headed] } : written;
      return minorUnits(signed, currency, conventions.decimalMark);
    });

  const { status, standing } = statusOf(line, isPayment);
  let paid = amount("total", total);
  if (standing === "unpaid") paid = 0;
  if (standing === "part-paid") paid = Math.max(0, paid - amount("outstanding", splitAmount(line.text("outstanding"))));
  const order: OrderRow = { row: line.row, orderId, currency, paid, isPayment };

  const stated = refundedIn(line, currency, amount);
  if (standing === "refunded") order.refunded = stated || paid;
  else if (standing === "part-refunded" && !stated) order.partlyRefunded = true;
  else if (stated !== undefined) order.refunded = stated;

  if (line.text("date")) order.placedAt = line.read("date", (text) => parseDate(text, dateOrderIn(line, conventions)));
  if (paymentId) order.paymentId = paymentId;
  if (reference) order.reference = reference;
  if (status) order.status = status;
  if (standing === "disputed" || line.has("dispute")) order.disputed = standing === "disputed" || isDisputed(line);
  return order;
}

/** The row's own word comes first, then a sign on the total or its heading, then the option. */
function currencyIn(line: Line, total: WrittenAmount | undefined, option: string | undefined): string {
  const cell = line.text("currency");
  if (isCurrency(cell)) return cell.toUpperCase();
  const signs = cell ? [currenciesSignedBy(cell)] : [...(total?.signs ?? []), line.header.columns.total?.currencies];
  const [code] = signs.find((codes) => codes?.length === 1) ?? [];
  if (code) return code;
  if (option && (!cell || signs[0]?.includes(option))) return option;
  if (cell) throw line.refuse("currency", "unknown_currency", "Expected a currency code such as USD or EUR.");
  const cause = line.header.columns.currency ? "The currency is missing. Fill it in" : 'Add a "currency" column';
  throw line.refuse("currency", "missing_currency", `${cause}, or import it with an option such as --currency USD.`);
}

function refundedIn(
  line: Line,
  currency: string,
  amount: (field: Field, written: WrittenAmount | undefined) => number,
): number | undefined {
  if (line.has("refunded")) {
    const text = line.text("refunded");
    return NOTHING.test(text) ? 0 : amount("refunded", unsigned(text));
  }
  if (!line.has("refundItems")) return undefined;
  // "amount:5.00|reason:…|date:…;amount:…". A spreadsheet sees text here, so the decimal point is never respelled.
  return line.read("refundItems", (items) => {
    const figures = [...items.matchAll(/(?:^|[;|\n])\s*amount:([^|;\n]*)/gi)].map(([, figure = ""]) => figure);
    if (items && figures.length === 0) figures.push(items);
    return figures.reduce((sum, figure) => sum + minorUnits(unsigned(figure), currency, "."), 0);
  });
}

/** Some exports write refunds as negative amounts. */
function unsigned(text: string): WrittenAmount | undefined {
  const written = splitAmount(text);
  return written && { ...written, negative: false };
}

/** WebToffee's WooCommerce export writes 05-03-2024 for 5 March. */
function dateOrderIn(line: Line, { dateOrder }: Conventions): Conventions["dateOrder"] {
  return dateOrder ?? (line.header.columns.refundItems && line.text("date").includes("-") ? "dmy" : undefined);
}
