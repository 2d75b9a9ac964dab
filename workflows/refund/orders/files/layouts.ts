export type Field =
  | "orderId"
  | "description"
  | "id"
  | "total"
  | "currency"
  | "refunded"
  | "refundItems"
  | "outstanding"
  | "status"
  | "orderStatus"
  | "captured"
  | "date"
  | "paidAt"
  | "paymentId"
  | "transactionId"
  | "dispute"
  | "lineItem";

export interface Layout {
  name: "shopify" | "stripe" | "sheet";
  /** The headings that can hold each field, the preferred one first. */
  headings: Partial<Record<Field, string[]>>;
}

/** A heading without its letter case, spacing and punctuation. */
export function headingKey(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/order\s*#/, "order no")
    .replace(/[^\p{L}\d]/gu, "");
}

function keys(headings: string): string[] {
  return headings.split(",").map(headingKey);
}

// The number comes before the id: where a shop has both, the number is the one that customers see.
const ORDER = keys("order number, order no, order nr, order id, order name, order reference, order ref, order");
const ORDER_METADATA = ORDER.flatMap((key) => [`${key}metadata`, `metadata${key}`]);
const ONLY_STRIPE = keys("created date (utc), created (utc), paymentintent id, captured, converted amount");
const ONLY_SHOPIFY = keys("financial status, lineitem name, lineitem quantity, accepts marketing");

const SHOPIFY: Layout = {
  name: "shopify",
  headings: {
    orderId: keys("name"),
    total: keys("total"),
    currency: keys("currency"),
    refunded: keys("refunded amount"),
    outstanding: keys("outstanding balance"),
    status: keys("financial status"),
    date: keys("created at"),
    paidAt: keys("paid at"),
  },
};

/** WooCommerce's plugins and people's own sheets differ only in their words. */
const SHEET: Layout = {
  name: "sheet",
  headings: {
    orderId: [...ORDER, "id"],
    total: keys("amount paid, total paid, order total, order total amount, grand total, total amount, total, amount"),
    currency: keys("currency, order currency, currency code"),
    refunded: keys(
      `refunded, refunded amount, amount refunded, total refunded, refunded total, already refunded, refund amount,
       order refund amount, refund total, refunds, refund, total refunds, total refund, refunded amt, refund amt,
       amt refunded, refunded so far, refunded to date`,
    ),
    outstanding: keys("outstanding balance, outstanding, balance due"),
    refundItems: keys("refund items"),
    status: keys("payment status, financial status, status, order status"),
    orderStatus: keys("order status, status"),
    date: keys(
      `order date, date, date created, created at, created date (utc), created (utc), created date, created, placed at,
   date placed`,
    ),
    paidAt: keys("paid date, date paid, paid at"),
    paymentId: keys("payment id, stripe payment id, stripe id, charge id, paymentintent id, payment intent"),
    transactionId: keys("transaction id, meta:_stripe_intent_id, meta:_stripe_charge_id"),
    dispute: keys("disputed"),
    lineItem: keys("item name, product name, line item name, item, product, sku"),
  },
};

const STRIPE: Layout = {
  name: "stripe",
  headings: {
    ...SHEET.headings,
    orderId: [...ORDER_METADATA, ...ORDER],
    description: keys("description"),
    id: keys("id"),
    total: keys("amount"),
    captured: keys("captured"),
    dispute: keys("dispute status, disputed amount, dispute date (utc), dispute reason, disputed"),
  },
};

/** Which layout a row of headings would belong to. */
export function layoutOf(headings: string[]): Layout {
  const has = (wanted: string[]): boolean => wanted.some((key) => headings.includes(key));
  if (has(["name"]) && has(ONLY_SHOPIFY) && !has(ORDER)) return SHOPIFY;
  const isKeyedByPayment = has(["id"]) && !has([...ORDER, "paymentid", "total"]);
  return has(["amount"]) && (has(ONLY_STRIPE) || has(ORDER_METADATA) || isKeyedByPayment) ? STRIPE : SHEET;
}
