/** What a status says about the money. */
export type Standing = "paid" | "part-paid" | "unpaid" | "cancelled" | "refunded" | "part-refunded" | "disputed";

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

/** A known status in its one spelling, such as "on_hold" for "wc-on-hold". */
export function lookUpStatus(text: string): { status: string; standing: Standing } | undefined {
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
