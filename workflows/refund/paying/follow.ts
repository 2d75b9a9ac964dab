import type { PeriodicOffice } from "countersign";
import { escapeMarkdown } from "countersign";
import { DAY } from "../days.js";
import { formatAmount } from "../money/index.js";
import { amend, bounced, type Refund, refundOf, watched } from "./accounts.js";
import { hasFailed, requireStripe } from "./stripe.js";
import { record } from "./through-stripe.js";

/** A bank can return a refund some 30 days after it has succeeded. */
const RETURNABLE = 35 * DAY;
/** After an error, Stripe can still complete a refund that it did not list at first. */
const LATE_ARRIVAL = 3 * DAY;

/** Looks after the refunds whose fate can still change, and no others. One that cannot be checked holds none up. */
export async function followRefunds(office: PeriodicOffice): Promise<void> {
  const list = office.records(watched);
  const failures: unknown[] = [];
  for await (const [approval, { order, run, due }] of list.list()) {
    const now = office.now().getTime();
    try {
      if (due > now || (await office.isOpen(run))) continue;
      const refund = await refundOf(office, order, approval);
      const goesOn = refund && (await follow(office, refund));
      // Often while it is new, and then once a day.
      const pause = goesOn ? Math.min((now - Date.parse(refund.approvedAt)) / 2, DAY) : 0;
      await list.update(approval, () => (goesOn ? { order, run, due: now + pause } : undefined));
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}

/** For a refund whose run has ended. Returns whether to go on watching. The record changes last, so a crash repeats. */
async function follow(office: PeriodicOffice, refund: Refund): Promise<boolean> {
  const { approval, run, order, state } = refund;
  const age = (since: string): number => office.now().getTime() - Date.parse(since);
  const what = `The refund of ${formatAmount(refund.amount, refund.currency)} on ${escapeMarkdown(order)}`;
  const tell = (key: string, news: string): Promise<void> => office.tell(run, `${approval} ${key}`, `${what} ${news}`);
  if (state === "failed") return false;

  const isAtStripe = refund.via === "stripe";
  const found = isAtStripe ? await (await requireStripe(office)).refundFor(approval, refund.payment) : undefined;
  if (!found) {
    if (state === "reserved" || state === "owed") {
      await tell(
        "released",
        `was ${isAtStripe ? "not made" : "never marked paid"}, and its run has ended. It no longer counts against the order.`,
      );
      // Had this replica been frozen since it asked, another could have found the refund by now.
      await amend(office, order, approval, { state: "released" }, state);
    }
    return isAtStripe && (state === "reserved" || age(refund.approvedAt) < LATE_ARRIVAL);
  }

  if (hasFailed(found)) {
    // A released refund was never reported as made, and its run was stopped or went on to another approval.
    if (state !== "released") {
      const why = found.failure ?? found.status;
      await office.records(bounced).update(approval, (known) => known ?? { order, why });
      await tell(
        "failed",
        `failed (${escapeMarkdown(why)}): the customer has not been paid. It has been opened for review again.`,
      );
      await office.followUp(run, approval, { bounced: approval });
    }
    await record(office, order, approval, found);
    return false;
  }

  const isPaid = found.status === "succeeded";
  if (state === "reserved" || state === "released") await tell("found", `did reach Stripe after all (${found.id}).`);
  else if (isPaid && state === "pending") await tell("settled", "has settled.");
  if (found.status === "requires_action")
    await tell("action", "waits for the customer to give Stripe their bank details.");
  if (isPaid && refund.paidAt) return age(refund.paidAt) < RETURNABLE;
  await record(office, order, approval, found);
  return true;
}
