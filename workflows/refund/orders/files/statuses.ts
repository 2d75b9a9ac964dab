import type { Line } from "./order-lines.js";

/** What a status says about the money. */
type Standing = "paid" | "part-paid" | "unpaid" | "cancelled" | "refunded" | "part-refunded" | "disputed";

const WORDS: Record<Standing, string> = {
  paid: `paid succeeded success successful captured settled complete completed processing shipped partially_shipped
    dispatched delivered fulfilled partially_fulfilled`,
  "part-paid": "partially_paid part_paid",
  unpaid: `unpaid not_paid pending pending_payment payment_pending awaiting_payment on_hold due overdue authorized
    authorised uncaptured incomplete voided void expired failed declined blocked reversed draft checkout_draft
    auto_draft trash requires_payment_method requires_confirmation requires_action requires_capture`,
  cancelled: "cancelled canceled",
  refunded: "refunded fully_refunded refund_pending",
  "part-refunded": "partially_refunded partly_refunded partial_refund partial_refunded",
  disputed: "disputed chargeback dispute_lost dispute_won dispute_needs_response dispute_under_review",
};

const STANDINGS = new Map(
  (Object.entries(WORDS) as [Standing, string][]).flatMap(([standing, words]) =>
    words.split(/\s+/).map((status) => [status, { status, standing }] as const),
  ),
);

const REVERSED = /^(?:wc-|(?:order|fully|partially|partly).)?(?:refunded|disputed|charged?.?back)/i;
const NOT_APPLICABLE = /^(?:|[-–—]|n\/?a|none)$/i;
const NO = /^(?:false|no|n|falsch|faux|falso|onwaar|0(?:[.,]0+)?)$/i;

export function statusOf(line: Line, isPayment: boolean): { status?: string; standing: Standing } {
  const text = line.text("status");
  const known = lookUpStatus(text);
  const hasPaidDate = /[1-9]/.test(line.text("paidAt"));
  if (text && !known && !line.has("paidAt")) {
    const cause = 'This status does not say whether the order was paid. Use "paid" or "unpaid", or remove the column.';
    throw line.refuse("status", "unknown_status", cause);
  }
  let standing = known?.standing ?? "paid";
  // An order can be cancelled after it was paid, and shops invent statuses: the date of payment decides both.
  if (standing === "cancelled" || (text && !known)) standing = hasPaidDate ? "paid" : "unpaid";
  if (standing === "paid") standing = reversalIn(text) ?? reversalIn(line.text("orderStatus")) ?? standing;
  // WooCommerce is processing an order that was paid; Stripe is processing a payment that has not arrived.
  const isUnderWay = known?.status === "processing" && isPayment && line.header.layout === "stripe";
  if (isUnderWay || NO.test(line.text("captured"))) standing = "unpaid";
  if (standing === "part-paid" && /paid/i.test(line.header.columns.total?.heading ?? "")) standing = "paid";
  if (standing === "part-paid" && !line.text("outstanding")) {
    const cause = 'The order is partly paid, and the file does not say how much. Add an "outstanding balance" column.';
    throw line.refuse("status", "unknown_status", cause);
  }
  return { status: known?.status, standing };
}

/** Whether a shop's own status, or that of the order beside that of its payment, says that money went back. */
function reversalIn(text: string): Standing | undefined {
  if (!REVERSED.test(text)) return undefined;
  return lookUpStatus(text)?.standing ?? (/refunded/i.test(text) ? "part-refunded" : "disputed");
}

/** The column is a yes or no, or one of Stripe's, which stay blank until there is a dispute. */
export function isDisputed(line: Line): boolean {
  return !NOT_APPLICABLE.test(line.text("dispute")) && !NO.test(line.text("dispute"));
}

/** A known status in its one spelling, such as "on_hold" for "wc-on-hold". */
function lookUpStatus(text: string): { status: string; standing: Standing } | undefined {
  return (
    STANDINGS.get(text) ??
    STANDINGS.get(
      text
        .toLowerCase()
        .replace(/^wc-/, "")
        .replace(/[\s-]+/g, "_"),
    )
  );
}
