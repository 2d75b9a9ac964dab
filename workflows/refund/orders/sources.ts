import type { Office } from "countersign";
import { accountOf, type Refund } from "../paying/accounts.js";
import { type Charge, stripeFor } from "../paying/stripe.js";
import { type BookedOrder, bookedOrder } from "./book.js";
import { orderKey } from "./listing.js";

/** What the order book and Stripe say about an order at one moment. */
export interface Sources {
  id: string;
  currency: string;
  booked?: BookedOrder;
  /** Those that took money. With any, Stripe and not the file says what was paid. */
  charges: Charge[];
  /** Nothing but the ticket says that the charges belong to this order. */
  unconfirmed: boolean;
  /** Made here on one of its payments, while that was taken for an order of its own. */
  strays: Refund[];
  doubts: string[];
}

/** `named` are payments that a ticket names. They count only if the records lead to no other. */
export async function readSources(office: Office, id: string, named: string[] = []): Promise<Sources | undefined> {
  const [booked, stripe] = await Promise.all([bookedOrder(office, id), stripeFor(office)]);
  const doubts: string[] = [];
  let charges: Charge[] = [];
  let unconfirmed = false;

  if (stripe) {
    const searched = await stripe.search(booked?.id ?? id);
    if (!searched) doubts.push("Stripe could not be searched, so the order may have further payments.");
    const linked = new Set([...(booked?.history.stripeIds ?? []), ...(searched ?? [])]);
    const [tied, others] = [new Map<string, Charge>(), new Map<string, Charge>()];
    for (const paymentId of new Set([...linked, ...named])) {
      const charge = await stripe.charge(paymentId);
      const isOurs = linked.has(paymentId) || orderKey(charge?.order ?? "") === orderKey(id);
      if (!charge) doubts.push(`Stripe does not know the payment ${paymentId}.`);
      else if (charge.paid > 0) (isOurs ? tied : others).set(charge.id, charge);
    }
    unconfirmed = tied.size === 0 && others.size > 0;
    charges = [...(unconfirmed ? others : tied).values()].sort((a, b) => a.at - b.at || a.id.localeCompare(b.id));
    for (const other of unconfirmed ? [] : others.keys())
      if (!tied.has(other)) doubts.push(`The ticket names ${other}, which is not a payment of this order.`);
  }

  const currency = charges[0]?.currency ?? booked?.currency;
  if (!currency) return undefined;
  const order = booked?.id ?? charges[0]?.order ?? id;
  const ids = [...(booked?.history.stripeIds ?? []), ...charges.flatMap(({ id, intent = id }) => [id, intent])];
  const strays: Refund[] = [];
  for (const key of new Set(ids.map(orderKey)))
    if (key !== orderKey(order)) strays.push(...(await accountOf(office, key)).refunds);
  return { id: order, currency, booked, charges, unconfirmed, strays, doubts };
}
