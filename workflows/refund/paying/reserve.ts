import type { Context, RequestResponse } from "countersign";
import { formatAmount, isPayable } from "../money/index.js";
import { orderKey } from "../orders/listing.js";
import { type Order, refundable } from "../orders/order.js";
import { readSources, type Sources } from "../orders/sources.js";
import { standingOf } from "../orders/standing.js";
import type { Proposal } from "../review/proposal.js";
import { accounts, NO_ACCOUNT, type Refund, refundOf, watched } from "./accounts.js";

export type Approval = RequestResponse<Proposal, "approve">;

/** Why an approval was not acted on, and the order as it is now. */
export type Setback = { changes: string[]; order: Order };

export function readAgain(ctx: Context, { order }: Proposal): Promise<Sources | undefined> {
  return readSources(ctx, order.id, order.source === "stripe" ? order.payments.map(({ id }) => id) : []);
}

/**
 * Takes the amount from the order's balance, if the order still stands as the approvers saw it. The comparison and
 * the taking are one atomic update, so of two runs the second always sees the first. It is safe to repeat.
 * A setback releases what an earlier attempt reserved, unless that attempt `mayStillPay`.
 */
export async function reserve(
  ctx: Context,
  approved: Approval,
  sources?: Sources,
  { mayStillPay = false } = {},
): Promise<Setback | undefined> {
  const { id: approval, subject } = approved.request;
  const { order: shown, payment, amount } = subject;
  const refund = await watchedRefund(ctx, approved, sources);

  let setback: Setback | undefined;
  await ctx.records(accounts).update(orderKey(shown.id), (account = NO_ACCOUNT) => {
    const others = account.refunds.filter((other) => other.approval !== approval);
    const order = sources ? standingOf(sources, others) : { ...shown, blocked: "The order is no longer on record." };
    const changes = changesBetween(shown, order);
    if (changes.length === 0 && !(isPayable(amount, order.currency) && amount <= refundable(order, payment)))
      changes.push("The approved amount cannot be refunded from this payment.");
    setback = changes.length > 0 ? { changes, order } : undefined;
    if (!setback) return { ...account, refunds: [...others, refund] };
    const releases = others.length < account.refunds.length && !mayStillPay;
    return releases ? { ...account, refunds: [...others, { ...refund, state: "released" as const }] } : account;
  });
  return setback;
}

/** Books a refund that Stripe has and the order book lacks, as it does after a restore from a backup. */
export async function bookIfMissing(ctx: Context, approved: Approval): Promise<void> {
  const { id: approval, subject } = approved.request;
  if (await refundOf(ctx, subject.order.id, approval)) return;
  const refund = await watchedRefund(ctx, approved, await readAgain(ctx, subject));
  await ctx.records(accounts).update(orderKey(subject.order.id), (account = NO_ACCOUNT) => ({
    ...account,
    refunds: [...account.refunds, refund],
  }));
}

async function watchedRefund(ctx: Context, approved: Approval, sources?: Sources): Promise<Refund> {
  const { id: approval, subject } = approved.request;
  const { order: shown, payment, amount, via, reason } = subject;
  const refund: Refund = {
    approval,
    run: ctx.run.id,
    order: shown.id,
    payment,
    amount,
    currency: shown.currency,
    reason,
    via,
    state: via === "stripe" ? "reserved" : "owed",
    afterImport: sources?.booked?.import ?? 0,
    approvedBy: approved.by,
    approvedAt: approved.at,
    reservedAt: ctx.now().getTime(),
  };
  // Watched first: a crash must not leave a reservation that nothing would ever release.
  await ctx.records(watched).update(approval, () => ({ order: shown.id, run: ctx.run.id, due: 0 }));
  return refund;
}

function changesBetween(shown: Order, now: Order): string[] {
  if (now.blocked && now.blocked !== shown.blocked) return [now.blocked];
  if (now.currency !== shown.currency) return [`The order is now in ${now.currency}, and was in ${shown.currency}.`];
  const changes: string[] = [];
  const compare = (what: string, before: number, after: number): void => {
    const [from, to] = [before, after].map((minor) => formatAmount(minor, now.currency));
    if (before !== after) changes.push(`${what} went from ${from} to ${to}.`);
  };
  if ((now.source === "stripe") !== (shown.source === "stripe"))
    changes.push(`The order ${now.source === "stripe" ? "now has a" : "no longer has a"} payment at Stripe.`);
  if (now.unconfirmed && !shown.unconfirmed) changes.push("The records no longer tie the payment to this order.");
  compare("What was paid", shown.paid, now.paid);
  compare("What is refunded or being refunded", shown.refunded + shown.reserved, now.refunded + now.reserved);
  const totalsAgree = changes.length === 0;
  for (const was of shown.payments) {
    const is = now.payments.find(({ id }) => id === was.id);
    if (!is) changes.push(`${was.id} is no longer a payment of this order.`);
    else if (is.disputed !== was.disputed) changes.push(`${is.id} is ${is.disputed ? "now" : "no longer"} disputed.`);
    else if (totalsAgree) compare(`What is left of ${is.id}`, was.left, is.left);
  }
  return changes;
}
