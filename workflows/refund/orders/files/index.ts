import type { Readable } from "node:stream";
import { currencyOf } from "../../money/currencies.js";
import { surveyConventions } from "./conventions.js";
import type { DateOrder } from "./dates.js";
import { unreadable } from "./errors.js";
import { readOrderLines } from "./order-lines.js";
import { type OrderRow, toOrderRow } from "./order-row.js";

export type { OrderRow } from "./order-row.js";

export interface OrderFileOptions {
  /** For rows that name no currency. */
  currency?: string;
  /** For a file in which no date shows whether the day or the month comes first. */
  dateOrder?: DateOrder;
}

/**
 * Reads a Shopify, WooCommerce or Stripe export, or a plain sheet, in batches. `open` is called twice: a first pass
 * learns how the file writes amounts and dates. A problem is thrown, naming its row, even after batches were given.
 */
export async function* readOrderFile(open: () => Readable, options: OrderFileOptions = {}): AsyncIterable<OrderRow[]> {
  const currency = options.currency === undefined ? undefined : currencyOf(options.currency).code;
  const seen = await surveyConventions(readOrderLines(open()));
  const conventions = { ...seen, currency, dateOrder: options.dateOrder ?? seen.dateOrder };
  let count = 0;
  for await (const lines of readOrderLines(open())) {
    count += lines.length;
    yield lines.map((line) => toOrderRow(line, conventions));
  }
  if (count === 0) throw unreadable("no_orders", "The file has a header but no orders.");
}
