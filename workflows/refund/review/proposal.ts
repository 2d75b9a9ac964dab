import type { Context } from "countersign";
import { z } from "zod";
import { dayOf, daysSince } from "../days.js";
import { formatAmount } from "../money/index.js";
import { Order, refundable } from "../orders/order.js";
import { accountOf, joinOpenRuns } from "../paying/accounts.js";
import type { Setback } from "../paying/reserve.js";
import { Settings } from "../settings.js";
import { Reason, Triage } from "../triage/case.js";

/** What is approved: the refund, and the facts that it was approved on. */
export const Proposal = z.object({
  order: Order,
  payment: z.string(),
  /** In minor units. Approving 0 closes the request. */
  amount: z.int().min(0),
  via: z.enum(["stripe", "hand"]),
  reason: Reason,
  /** Stripe could not deliver it before, and would only try the same card again. */
  bounced: z.boolean().optional(),
  /** The model's amount, kept for the record. */
  recommended: z.int().optional(),
  triage: Triage.optional(),
  /** The day on which the facts were read. */
  asOf: z.string(),
  /** What stopped the last approval from being paid. */
  changes: z.array(z.string()).optional(),
  /** Warnings that do not follow from the order's figures. */
  cautions: z.array(z.string()),
  /** About the amount of this version. */
  notices: z.array(z.string()).optional(),
});
export type Proposal = z.output<typeof Proposal>;

export function isProposal(message: object): message is Proposal {
  return "via" in message;
}

type Draft = Omit<Proposal, "via" | "asOf" | "cautions">;

export async function proposalFor(ctx: Context, draft: Draft): Promise<Proposal> {
  const { order } = draft;
  const others = await joinOpenRuns(ctx, order.id, ctx.run.id);
  const cautions =
    others.length > 0 ? [`Another request for this order is open: ${others.slice(0, 3).join(", ")}.`] : [];

  const { refundWindowDays: days } = ctx.settings(Settings);
  const placed = order.payments[0]?.date;
  const age = placed ? daysSince(placed, ctx.now()) : 0;
  if (age > days) cautions.push(`Outside the refund window of ${days} days: the order is ${age} days old.`);

  for (const { via, state, amount, currency, approval } of (await accountOf(ctx, order.id)).refunds) {
    if (via === "hand" && state === "released")
      cautions.push(
        `${formatAmount(amount, currency)} was approved as ${approval} and never marked paid. Check that it was not paid.`,
      );
  }
  const via = order.source === "stripe" && !draft.bounced ? "stripe" : "hand";
  return { ...draft, via, asOf: dayOf(ctx.now().getTime()), cautions };
}

/** The same refund on the new facts. Its amount can only fall, and it never moves to another payment by itself. */
export function backToReview(ctx: Context, approved: Draft, { changes, order }: Setback): Promise<Proposal> {
  const { currency } = approved.order;
  const isComparable = order.currency === currency;
  const amount = isComparable ? Math.min(approved.amount, refundable(order, approved.payment)) : 0;
  const lowered = `The ${formatAmount(approved.amount, currency)} that was approved can no longer be refunded from this payment.`;
  const recommended = isComparable ? approved.recommended : undefined;
  const notices = amount < approved.amount ? [lowered] : [];
  return proposalFor(ctx, { ...approved, order, amount, recommended, changes, notices });
}
