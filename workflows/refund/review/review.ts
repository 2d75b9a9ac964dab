import { humanReview } from "countersign";
import { majorUnits } from "../money/index.js";
import { editable, edited } from "./amount.js";
import { cardOf } from "./card.js";
import { Proposal } from "./proposal.js";

/** ISO 4217's code for no currency. No tier names it, so it takes the strictest. */
const UNRATED = "XXX";

export const review = humanReview({
  id: "review",
  subject: Proposal,
  show: cardOf,
  edit: { text: editable, apply: edited },
  // All that will have been refunded on the order picks the tier, so splitting a refund does not dodge one.
  amount: ({ order: { refunded, reserved, currency, unconfirmed }, amount }) => ({
    value: majorUnits(refunded + reserved + amount, currency),
    currency: unconfirmed ? UNRATED : currency,
  }),
});
