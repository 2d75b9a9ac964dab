import { executor, StepError } from "countersign";
import { z } from "zod";
import { readSources } from "../orders/sources.js";
import { standingOf } from "../orders/standing.js";
import { backToReview } from "../review/proposal.js";
import { Reason } from "../triage/case.js";
import { accountOf, bounced } from "./accounts.js";

/** Only names the approval. What is proposed comes from the records, whoever starts such a run. */
export const Bounced = z.object({ bounced: z.string() });

export const reopen = executor({
  id: "reopen",
  input: Bounced,
  async run({ bounced: approval }, ctx) {
    const failure = await ctx.records(bounced).update(approval, (known) => known && { run: ctx.run.id, ...known });
    // A second card would say that the customer is unpaid, perhaps after the first has paid them.
    if (failure && failure.run !== ctx.run.id)
      throw new StepError("reopened-already", `This refund was already opened again, as ${failure.run}.`);
    const refunds = failure ? (await accountOf(ctx, failure.order)).refunds : [];
    const refund = refunds.find((each) => each.approval === approval);
    const sources = refund && (await readSources(ctx, refund.order, [refund.payment]));
    if (!failure || !refund || !sources)
      throw new StepError("unknown-refund", "No such refund is known to have failed.");
    const { payment, amount, reason } = refund;
    const order = standingOf(sources, refunds);
    const changes = [`The refund approved as ${approval} failed (${failure.why}): the customer has not been paid.`];
    return backToReview(
      ctx,
      { order, payment, amount, reason: Reason.parse(reason), bounced: true },
      { changes, order },
    );
  },
});
