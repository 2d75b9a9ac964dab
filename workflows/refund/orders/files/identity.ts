import type { Field } from "./layouts.js";
import type { Line } from "./order-lines.js";

const STRIPE_PAYMENT = /^(?:ch|py|pi)_[A-Za-z0-9_]+$/;
const OTHER_STRIPE_OBJECT = /^(?:re|pyr|txn|po|tr|in|cus|sub|dp|du)_[A-Za-z0-9]{14,}$/;
// Not "Pre-order 2025", "Order 2 mugs" or "Order 2024-06-07": those would join strangers' payments into one order.
const ORDER_IN_DESCRIPTION =
  /(?<![\w-])order(?:[ _]?(?:id|no|number)\b)?[\s:.]{1,3}(?!\d{1,3} \w|\d{4}-\d\d-\d\d\b)(#?[\w-]{0,40}\d[\w-]{0,40})(?![\w@/-]|[.,]\w)/i;
const MANGLED = /^\d+(?:[.,]\d+)?E\+\d+$|^\d+[.,]\d+E\d+$|^\d\d?-(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)$/i;
/** What a column formatted as numbers makes of 1001: 1001.0, 1,001 or 1 001,00. */
const NUMBER_FORMATTED = /^(?:\d+[.,]00?|[1-9]\d{0,2}(?:[,\u00a0\u202f]\d{3})+(?:[.,]00)?)$/;
const REFERENCE = /^(?=.*\d)[\w-]{5,100}$/;
const ID_SHAPE = /^(?=.*[\p{L}\d])[^@;\p{Cc}\ufffd]{1,100}$/u;

export interface Identity {
  orderId: string;
  paymentId?: string;
  /** Another provider's id for the payment. */
  reference?: string;
  isPayment: boolean;
}

/** Which order a row belongs to, and whether it is one of that order's payments. */
export function identify(line: Line): Identity {
  const paymentId = stripeId(line, "id") ?? stripeId(line, "paymentId") ?? stripeId(line, "transactionId");
  const { layout, columns } = line.header;
  if (layout !== "stripe") {
    const given = line.text("paymentId");
    const reference = !paymentId && REFERENCE.test(given) ? given : undefined;
    return { orderId: checkedId(line, "orderId"), paymentId, reference, isPayment: columns.paymentId !== undefined };
  }
  // A sheet of one's own can have Stripe's headings, "id" and "amount", but then its ids are not Stripe's.
  if (line.text("id") && !paymentId && !line.text("orderId"))
    return { orderId: checkedId(line, "id"), isPayment: false };
  const named = line.text("orderId")
    ? undefined
    : (ORDER_IN_DESCRIPTION.exec(line.text("description"))?.[1] ?? paymentId);
  return { orderId: named ?? checkedId(line, "orderId"), paymentId, isPayment: true };
}

function stripeId(line: Line, field: Field): string | undefined {
  const id = line.text(field);
  if (!id) return undefined;
  if (STRIPE_PAYMENT.test(id)) return id;
  if (field === "id" && OTHER_STRIPE_OBJECT.test(id)) {
    throw line.refuse(field, "not_payments", "This is not a payment. In Stripe, export the list of payments.");
  }
  if (/^(?:ch|py|pi)_/i.test(id)) {
    throw line.refuse(field, "invalid_payment_id", "Expected one Stripe id (ch_…, py_… or pi_…), as Stripe wrote it.");
  }
  return undefined;
}

function checkedId(line: Line, field: Field): string {
  const id = line.text(field);
  if (!id) throw line.refuse(field, "invalid_order_id", "The order id is missing.");
  if (MANGLED.test(id)) {
    throw line.refuse(
      field,
      "invalid_order_id",
      `A spreadsheet has turned the order id into ${id}. Use the original export, or format the column as text.`,
    );
  }
  if (!ID_SHAPE.test(id)) throw line.refuse(field, "invalid_order_id", "That is not an order id.");
  return NUMBER_FORMATTED.test(id) ? id.replace(/[.,]00?$|\D/g, "") : id;
}
