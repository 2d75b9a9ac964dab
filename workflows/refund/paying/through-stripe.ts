import { type Context, executor, type Office, StepError } from "countersign";
import { formatAmount } from "../money/index.js";
import { type Outcome, outcomeOf } from "../outcome.js";
import { backToReview, type Proposal } from "../review/proposal.js";
import { review } from "../review/review.js";
import { amend, refundOf } from "./accounts.js";
import { type Approval, bookIfMissing, readAgain, reserve, type Setback } from "./reserve.js";
import { hasFailed, type Payments, requireStripe, type StripeRefund } from "./stripe.js";

/** How long a request that got no answer is given to reach Stripe. */
const TIME_TO_ARRIVE = 10 * 60_000;

export const pay = executor({
  id: "pay",
  input: review.approved,
  async run(approved, ctx): Promise<Proposal | Outcome> {
    const { id: approval, subject: proposal } = approved.request;
    const { order, payment, amount } = proposal;
    const stripe = await requireStripe(ctx);
    const lookup = (): Promise<StripeRefund | undefined> => stripe.refundFor(approval, payment);
    const result = await ctx.once<StripeRefund | Setback>(
      "refund",
      async (key) => (await lookup()) ?? send(ctx, stripe, approved, key),
      { lookup },
    );
    if ("changes" in result) return backToReview(ctx, proposal, result);

    if (result.amount !== amount) {
      // A restore from a backup has given an earlier approval's id to this one.
      const earlier = `This run has already refunded ${formatAmount(result.amount, order.currency)} (${result.id}).`;
      return backToReview(ctx, proposal, { changes: [earlier], order });
    }
    await bookIfMissing(ctx, approved);
    await record(ctx, order.id, approval, result);
    if (hasFailed(result)) {
      const changes = [`Stripe could not deliver the refund (${result.failure ?? result.status}).`];
      return backToReview(ctx, { ...proposal, bounced: true }, { changes, order });
    }
    const isPaid = result.status === "succeeded";
    const refund = `${formatAmount(amount, order.currency)} through Stripe (${result.id})`;
    const summary = isPaid ? `Refunded ${refund}.` : `Sent a refund of ${refund}. It has not settled yet.`;
    ctx.tell(summary);
    const status = isPaid ? "refunded" : "pending";
    return { ...outcomeOf(proposal, status, summary), refundId: result.id };
  },
});

async function send(ctx: Context, stripe: Payments, approved: Approval, key: string): Promise<StripeRefund | Setback> {
  const { id: approval, subject: proposal } = approved.request;
  const { order, payment, amount } = proposal;
  // Judged before Stripe is read, so that whatever arrived in time is among what is read.
  const mayStillPay = await isOnItsWay(ctx, order.id, approval);
  const sources = await readAgain(ctx, proposal);
  // An earlier attempt may have landed only now. It must not be mistaken for a refund made elsewhere.
  const landed = sources?.charges.flatMap(({ refunds }) => refunds).find((refund) => refund.approval === approval);
  if (landed) return landed;
  const setback = await reserve(ctx, approved, sources, { mayStillPay });
  // A new approval has a new key, so Stripe would pay it as well.
  if (setback && mayStillPay) {
    const message = "The order has changed, and an earlier attempt at this refund may still reach Stripe.";
    throw new StepError("refund-in-doubt", message, { transient: true, retryAfterMs: TIME_TO_ARRIVE });
  }
  if (setback) return setback;

  const reason = proposal.reason === "duplicate charge" ? "duplicate" : "requested_by_customer";
  const result = await stripe.refund({ payment, amount, reason, order: order.id, approval }, key);
  if (!("refused" in result)) return result;
  const earlier = await stripe.refundFor(approval, payment);
  if (earlier) return earlier;
  const changed = await reserve(ctx, approved, await readAgain(ctx, proposal));
  await amend(ctx, order.id, approval, { state: "released" });
  return {
    changes: [`Stripe refused the refund (${result.refused}).`, ...(changed?.changes ?? [])],
    order: changed?.order ?? order,
  };
}

async function isOnItsWay(office: Office, order: string, approval: string): Promise<boolean> {
  const { state, reservedAt = 0 } = (await refundOf(office, order, approval)) ?? {};
  return state === "reserved" && Math.abs(office.now().getTime() - reservedAt) < TIME_TO_ARRIVE;
}

export function record(office: Office, order: string, approval: string, refund: StripeRefund): Promise<void> {
  const state = hasFailed(refund) ? "failed" : refund.status === "succeeded" ? "paid" : "pending";
  const paidAt = state === "paid" ? office.now().toISOString() : undefined;
  return amend(office, order, approval, { state, stripeId: refund.id, paidAt });
}
