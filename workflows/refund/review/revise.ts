import { CountersignError, executor } from "countersign";
import { formatAmount } from "../money/index.js";
import { adviser, describe } from "../triage/synthesise.js";
import { afterFeedback } from "./amount.js";
import type { Proposal } from "./proposal.js";
import { review } from "./review.js";

/** From the first card on, only people change the amount. The model may change its advice, and nothing else. */
export const revise = executor({
  id: "revise",
  input: review.revised,
  async run({ request: { subject: proposal }, feedback }, ctx): Promise<Proposal> {
    try {
      const changed = afterFeedback(proposal, feedback);
      if (changed) return changed;
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      return { ...proposal, notices: [`The feedback did not change the amount. ${error.message}`] };
    }

    const { triage, order, amount } = proposal;
    const unchanged = { ...proposal, notices: ["The feedback names no amount to refund, so the amount is unchanged."] };
    if (!triage) return unchanged;
    const brief = { ...triage, order: describe(order), proposed: formatAmount(amount, order.currency), feedback };
    const { recommendation } = (await ctx.ask(adviser, JSON.stringify(brief))).value;
    return { ...unchanged, triage: { ...triage, recommendation } };
  },
});
