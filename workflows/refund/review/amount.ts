import { CountersignError } from "countersign";
import { findAmounts, formatAmount, isPayable, parseAmount } from "../money/index.js";
import { refundable } from "../orders/order.js";
import type { Proposal } from "./proposal.js";

const PAYMENT = /\b(?:(?:ch|py|pi)_\w+|payment-\d+)/g;

export function editable({ order, amount, payment }: Proposal): string {
  return formatAmount(amount, order.currency) + (order.payments.length > 1 ? ` from ${payment}` : "");
}

/** Reads "60" or "60.00 USD from ch_…". Throws, saying why, if that cannot be paid. */
export function edited(proposal: Proposal, text: string): Proposal {
  const figure = text.replace(PAYMENT, "").replace(/\bfrom\b/i, "");
  return changed(proposal, parseAmount(figure, proposal.order.currency), paymentIn(text, proposal));
}

/** Undefined if the feedback names neither an amount nor a payment. Throws rather than guess. */
export function afterFeedback(proposal: Proposal, feedback: string): Proposal | undefined {
  const { currency } = proposal.order;
  const named = findAmounts(feedback.replace(PAYMENT, ""), currency)
    .filter(({ meaning }) => meaning !== "ruled-out")
    .map(({ text, meaning }) => ({ value: parseAmount(text, currency), isAsked: meaning === "asked" }))
    // People may speak of the present amount in any way they like.
    .filter(({ value, isAsked }) => isAsked || value !== proposal.amount);
  if (named.length === 0 && !feedback.match(PAYMENT)) return undefined;
  const values = named.map(({ value }) => value);
  const amount = theOther(values, proposal.amount, "It names more than one amount.");
  if (named.some(({ isAsked }) => !isAsked)) {
    const doubt = `It is not clear that ${formatAmount(amount, currency)} is the amount to refund.`;
    throw new CountersignError("ambiguous", `${doubt} Reply with the amount alone, or use Edit.`);
  }
  return changed(proposal, amount, paymentIn(feedback, proposal));
}

function paymentIn(text: string, { payment }: Proposal): string {
  return theOther(text.match(PAYMENT) ?? [], payment, "It names more than one payment.");
}

function theOther<T>(named: T[], current: T, problem: string): T {
  const others = [...new Set(named)].filter((each) => each !== current);
  if (others.length > 1) throw new CountersignError("ambiguous", problem);
  return others[0] ?? current;
}

function changed(proposal: Proposal, amount: number, payment: string): Proposal {
  const { order } = proposal;
  if (!order.payments.some(({ id }) => id === payment))
    throw new CountersignError("unknown_payment", "That is not a payment of this order.");
  if (!isPayable(amount, order.currency))
    throw new CountersignError("invalid_amount", "The amount must be more than zero. To refund nothing, reject.");
  const most = refundable(order, payment);
  if (amount > most)
    throw new CountersignError(
      "amount_too_large",
      `At most ${formatAmount(most, order.currency)} can be refunded from ${payment}.`,
    );
  return { ...proposal, amount, payment, notices: [] };
}
