import { z } from "zod";

const Payment = z.object({
  /** Stripe's id, or else "payment-1" and so on. */
  id: z.string(),
  date: z.string().optional(),
  paid: z.int(),
  /** Neither refunded nor reserved. */
  left: z.int(),
  disputed: z.boolean(),
});
export type Payment = z.output<typeof Payment>;

/** Where an order stands, worked out by code alone. Amounts are in minor units. */
export const Order = z.object({
  id: z.string(),
  currency: z.string(),
  source: z.enum(["stripe", "import", "samples"]),
  importedAt: z.string().optional(),
  /** Only a ticket ties the payments to it, so they may be part of a larger order. */
  unconfirmed: z.boolean().optional(),
  paid: z.int(),
  refunded: z.int(),
  /** Approved in other runs, and on its way to Stripe. */
  reserved: z.int(),
  /** False if the source does not say what was refunded elsewhere. */
  knowsRefunds: z.boolean(),
  /** Why nothing can be refunded, whatever the figures say. */
  blocked: z.string().optional(),
  /** Oldest first. */
  payments: z.array(Payment),
  doubts: z.array(z.string()),
});
export type Order = z.output<typeof Order>;

export function balanceOf({ paid, refunded, reserved, blocked }: Order): number {
  return blocked ? 0 : Math.max(0, paid - refunded - reserved);
}

/** The most that one refund can take from this payment. */
export function refundable(order: Order, paymentId: string): number {
  const payment = order.payments.find(({ id }) => id === paymentId);
  // The bank may return a disputed payment as well, which would pay the customer twice.
  if (!payment || (payment.disputed && order.source === "stripe")) return 0;
  return Math.min(payment.left, balanceOf(order));
}
