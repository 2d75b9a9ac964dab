import { executor, question, Rejection } from "countersign";
import { z } from "zod";
import { formatAmount } from "../money/index.js";
import { outcomeOf } from "../outcome.js";
import { backToReview, Proposal } from "../review/proposal.js";
import { review } from "../review/review.js";
import { amend, refundOf } from "./accounts.js";
import { readAgain, reserve } from "./reserve.js";

const Owed = z.object({ approval: z.string(), proposal: Proposal });

export const book = executor({
  id: "book",
  input: review.approved,
  async run(approved, ctx): Promise<Proposal | z.output<typeof Owed>> {
    const { id: approval, subject: proposal } = approved.request;
    // Once it is in the ledger someone may have paid it, so a crash must not take it out again.
    const isBooked = (await refundOf(ctx, proposal.order.id, approval))?.state === "owed";
    const setback = isBooked ? undefined : await reserve(ctx, approved, await readAgain(ctx, proposal));
    return setback ? backToReview(ctx, proposal, setback) : { approval, proposal };
  },
});

const paid = question({ name: "paid", answer: z.object({}), askOf: "reviewers", button: "Mark paid" });

export const markPaid = executor({
  id: "mark-paid",
  input: Owed,
  async run({ approval, proposal }, ctx) {
    const { order, payment, reason } = proposal;
    const amount = formatAmount(proposal.amount, order.currency);
    try {
      const { by } = await ctx.ask(paid, {
        title: `Pay ${amount} by hand for ${order.id}`,
        fields: [
          { label: "Payment", value: payment },
          { label: "Reason", value: reason },
          { label: "Ledger entry", value: approval },
        ],
        body: "Approved and recorded in the ledger. **No money moves by itself:** pay the customer, then click Mark paid. Decline takes it off the ledger.",
      });
      await amend(ctx, order.id, approval, { state: "paid", paidBy: by, paidAt: ctx.now().toISOString() });
      return outcomeOf(proposal, "refunded", `Refunded ${amount} by hand.`);
    } catch (error) {
      if (error instanceof Rejection) await amend(ctx, order.id, approval, { state: "released" });
      throw error;
    }
  },
});
