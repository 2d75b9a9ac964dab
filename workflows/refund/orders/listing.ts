import { CountersignError } from "countersign";
import { z } from "zod";
import { sum } from "../sum.js";
import type { OrderRow } from "./files/index.js";

const ListedPayment = z.object({
  row: z.int(),
  id: z.string().optional(),
  reference: z.string().optional(),
  paid: z.int(),
  /** Absent if no file has told. */
  refunded: z.int().optional(),
  partlyRefunded: z.literal(true).optional(),
  disputed: z.boolean().optional(),
  date: z.string().optional(),
});
type ListedPayment = z.output<typeof ListedPayment>;

/** What files have said about one order. */
export const Listing = z.object({
  id: z.string(),
  currency: z.string(),
  /** The number of the last import that named it. */
  import: z.int(),
  /** Whether its rows add up. Otherwise they repeat the order, which is then its own only payment. */
  itemised: z.boolean(),
  payments: z.array(ListedPayment),
  /** Present once it has been laid over the earlier imports. */
  history: z
    .object({
      /** Each rise in the refunded total. Rises are how a refund made here is recognised in a later file. */
      reports: z.array(z.object({ import: z.int(), refunded: z.int() })),
      /** Whether the last file said what was refunded. */
      told: z.boolean(),
      stripeIds: z.array(z.string()),
    })
    .optional(),
});
export type Listing = z.output<typeof Listing>;
export type ListedOrder = Required<Listing>;

/** "#ab-1001" and "AB-1001" are one order. */
export function orderKey(id: string): string {
  return id.trim().replace(/^#\s*/, "").toUpperCase();
}

export function listingOf(from: OrderRow, importNumber: number): Listing {
  const { row, paymentId: id, reference, paid, refunded, partlyRefunded, disputed, placedAt: date } = from;
  const payments = [{ row, id, reference, paid, refunded, partlyRefunded, disputed, date }];
  return { id: from.orderId, currency: from.currency, import: importNumber, itemised: from.isPayment, payments };
}

/** One order from its rows, oldest import first. Throws if the rows of one file contradict each other. */
export function merge(rows: Listing[]): ListedOrder | undefined {
  const byImport = new Map<number, Listing>();
  for (const row of rows) {
    const earlier = byImport.get(row.import);
    byImport.set(row.import, earlier && !row.history ? withRow(earlier, row) : row);
  }
  return [...byImport.values()].reduce<ListedOrder | undefined>(updated, undefined);
}

function withRow(order: Listing, row: Listing): Listing {
  const [first, next] = [order.payments[0], row.payments[0]] as [ListedPayment, ListedPayment];
  if (order.currency !== row.currency) throw contradiction(next, first, "the same order in another currency");
  const same = order.itemised ? order.payments.find((each) => isSamePayment(each, next)) : first;
  if (!same) return { ...order, payments: [...order.payments, next] };
  // A failed attempt and the one that went through can share a payment intent.
  const isAttempt = order.itemised && (same.paid === 0 || next.paid === 0);
  if (same.paid !== next.paid && !isAttempt)
    throw contradiction(next, same, `the same ${order.itemised ? "payment" : "order"} with another total`);
  const both = {
    ...same,
    id: same.id ?? next.id,
    paid: Math.max(same.paid, next.paid),
    refunded: (next.refunded ?? -1) > (same.refunded ?? -1) ? next.refunded : same.refunded,
    partlyRefunded: same.partlyRefunded ?? next.partlyRefunded,
    disputed: same.disputed || next.disputed,
  };
  return { ...order, payments: order.payments.map((payment) => (payment === same ? both : payment)) };
}

/** Only Stripe's ids are known to be unique. Another may be an invoice's, which was paid in parts. */
function isSamePayment(one: ListedPayment, other: ListedPayment): boolean {
  if (one.id !== undefined) return one.id === other.id;
  return !!one.reference && one.reference === other.reference && one.paid === other.paid && one.date === other.date;
}

function contradiction(later: ListedPayment, earlier: ListedPayment, what: string): CountersignError {
  return new CountersignError("contradicting_rows", `Row ${later.row}: row ${earlier.row} has ${what}.`);
}

/** The newer file wins wherever it says something. What it is silent about is kept. */
function updated(older: ListedOrder | undefined, newer: Listing): ListedOrder {
  if (newer.history) return newer as ListedOrder;
  const before = older?.currency === newer.currency ? older : undefined;
  const told = newer.payments.every(({ refunded }) => refunded !== undefined);
  const alone = before?.payments.length === 1 && newer.payments.length === 1;
  const listed = newer.payments.map((payment) => {
    const was = before?.payments.find(({ id }) => alone || (id !== undefined && id === payment.id));
    if (!was) return payment;
    const refunds = payment.refunded === undefined && {
      refunded: was.refunded,
      partlyRefunded: payment.partlyRefunded ?? was.partlyRefunded,
    };
    return { ...payment, ...refunds, disputed: payment.disputed ?? was.disputed, date: payment.date ?? was.date };
  });

  const payments = alone ? listed : [...listed, ...refundsLeftOut(before, newer)];

  const earlier = before?.history.reports ?? [];
  const stated = sum(payments, ({ refunded = 0 }) => refunded);
  const refunded = told ? stated : Math.max(stated, earlier.at(-1)?.refunded ?? 0);
  // A file that reports less takes the later rises back, so a refund made here that they stood for counts again.
  const reports = earlier.filter((report) => report.refunded <= refunded);
  if (refunded > (reports.at(-1)?.refunded ?? 0)) reports.push({ import: newer.import, refunded });

  const named = payments.flatMap(({ id }) => id ?? []);
  const stripeIds = named.length > 0 ? named : (before?.history.stripeIds ?? []);
  return { ...newer, payments, history: { reports, told, stripeIds } };
}

/**
 * A file for one period lists only some of an order's payments. What was refunded on the others still counts towards
 * the tiers, though nothing more can be refunded on them. An id of another kind may be the same payment's.
 */
function refundsLeftOut(before: Listing | undefined, newer: Listing): ListedPayment[] {
  const kindOf = (id: string): string => id.slice(0, 3);
  return (newer.itemised ? (before?.payments ?? []) : []).flatMap((payment) => {
    const { id, refunded = 0 } = payment;
    const isOther =
      id !== undefined && newer.payments.every((each) => each.id && each.id !== id && kindOf(each.id) === kindOf(id));
    return isOther && refunded > 0 ? [{ ...payment, paid: refunded }] : [];
  });
}
