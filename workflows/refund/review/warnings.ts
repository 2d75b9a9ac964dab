import { formatAmount } from "../money/index.js";
import type { Order } from "../orders/order.js";
import type { Triage } from "../triage/case.js";
import type { Proposal } from "./proposal.js";

/** All in code's own words: nothing that a customer or a model wrote gets into a warning. */
export function warningsAbout({ order, reason, triage, notices = [], cautions = [] }: Partial<Proposal>): string[] {
  const isSingle = reason === "duplicate charge" && order?.payments.length === 1;
  return [
    ...notices,
    ...(order ? aboutOrder(order) : []),
    ...cautions,
    ...(isSingle ? ["Conflict: a duplicate charge is claimed, but only one payment is on record."] : []),
    ...(triage ? aboutTriage(triage) : []),
  ];
}

function aboutOrder({ blocked, paid, refunded, reserved, currency, payments, source, doubts }: Order): string[] {
  const risk =
    source === "stripe" ? "It cannot be refunded here: answer the dispute in Stripe." : "The bank may return it too.";
  return [
    blocked,
    paid === 0 && "The order has not been paid.",
    refunded > 0 && `Earlier refunds on this order come to ${formatAmount(refunded, currency)}.`,
    reserved > 0 && `Another refund of ${formatAmount(reserved, currency)} is under way.`,
    ...payments.map(({ id, disputed }) => disputed && `${id} is disputed. ${risk}`),
    ...doubts,
  ].filter((warning) => typeof warning === "string");
}

function aboutTriage({ claims, gaps }: Triage): string[] {
  const conflicts = claims.flatMap(({ findings }, index) => {
    const against = findings.find(({ verdict }) => verdict === "contradicted");
    if (!against) return [];
    return findings.some(({ verdict }) => verdict === "supported")
      ? `Conflict: the specialists disagree about claim ${index + 1}.`
      : `Conflict: the ${against.source} specialist finds claim ${index + 1} contradicted by the records.`;
  });
  return gaps.length > 0 ? [`The picture is partial: ${gaps.join(", and ")}.`, ...conflicts] : conflicts;
}
