import { type Office, records } from "countersign";
import { z } from "zod";
import { type ListedOrder, Listing, merge, orderKey } from "./listing.js";
import { sampleOrder } from "./samples.js";

const Imports = z.object({
  /** The number of the import that began last. No other may finish. */
  latest: z.int(),
  /** When each finished import did. Rows of any other do not count, so adding one here is the switch-over. */
  finished: z.record(z.string(), z.iso.datetime()),
});
export type Imports = z.output<typeof Imports>;

export const IMPORTS = "imports";
export const NO_IMPORTS: Imports = { latest: 0, finished: {} };
export const catalogue = records({ name: "refund-imports", schema: Imports });

/** Keyed by order, import and row, so that an order's rows lie together and staging one never has to read. */
export const rows = records({ name: "refund-orders", schema: Listing });

export function rowKey({ id, import: number, payments }: Listing): string {
  const padded = (figure = 0): string => String(figure).padStart(8, "0");
  return `${orderKey(id)}\t${padded(number)}\t${padded(payments[0]?.row)}`;
}

/** `finished` dates each import. Both are absent for a sample. */
export type BookedOrder = ListedOrder & { importedAt?: string; finished?: Imports["finished"] };

export async function importsSoFar(office: Office): Promise<Imports> {
  return (await office.records(catalogue).get(IMPORTS)) ?? NO_IMPORTS;
}

export async function bookedOrder(office: Office, id: string): Promise<BookedOrder | undefined> {
  const { finished } = await importsSoFar(office);
  const count = Object.keys(finished).length;
  if (count === 0) return office.rehearsal ? sampleOrder(id, office.now()) : undefined;

  const found: Listing[] = [];
  for await (const [, row] of office.records(rows).list(`${orderKey(id)}\t`)) if (finished[row.import]) found.push(row);
  // An import that finished meanwhile may have swept away the rows that counted a moment ago.
  if (Object.keys((await importsSoFar(office)).finished).length !== count) return bookedOrder(office, id);
  const order = merge(found);
  return order && { ...order, importedAt: finished[order.import], finished };
}

/** The orders that the imports link to any of these Stripe ids. Reads the whole book, so it is a last resort. */
export async function ordersPaidWith(office: Office, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const isLinked = ({ history, payments }: Listing): boolean =>
    ids.some((id) => history?.stripeIds.includes(id) || payments.some((payment) => payment.id === id));
  const orders = new Set<string>();
  for await (const [, row] of office.records(rows).list()) {
    // The row itself may be staged or superseded.
    const order = isLinked(row) ? await bookedOrder(office, row.id) : undefined;
    if (order && isLinked(order)) orders.add(order.id);
  }
  return [...orders];
}
