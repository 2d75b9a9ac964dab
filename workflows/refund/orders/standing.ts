import { dayOf } from "../days.js";
import { formatAmount } from "../money/index.js";
import { counts, type Refund } from "../paying/accounts.js";
import { hasFailed } from "../paying/stripe.js";
import { sum } from "../sum.js";
import type { BookedOrder } from "./book.js";
import type { Order } from "./order.js";
import type { Sources } from "./sources.js";

type Figures = Omit<Order, "id" | "currency" | "importedAt" | "reserved">;

/** Sets what the sources report against the refunds made here, so that none is forgotten or counted twice. */
export function standingOf(sources: Sources, all: Refund[]): Order {
  const { id, currency, booked, charges } = sources;
  const atStripe = new Set(charges.flatMap(({ refunds }) => refunds.map(({ approval }) => approval)));
  const ours = all.filter((refund) => counts(refund) && !atStripe.has(refund.approval));
  const reserved = ours.filter(({ state }) => state === "reserved");
  const made = ours.filter(({ state }) => state !== "reserved");
  // With Stripe at hand, a file is not needed to recognise a refund that went through it.
  const exact = charges.length > 0 ? made.filter(({ via }) => via === "stripe") : [];
  const { unlisted, unclear } = recognise(
    made.filter((refund) => !exact.includes(refund)),
    booked,
  );
  const figures = charges.length > 0 ? fromStripe(sources) : fromFile(booked as BookedOrder);
  const besides = [...exact, ...unlisted];

  const doubts = [...sources.doubts, ...figures.doubts];
  const refundedAtStripe = charges.some(({ refunded }) => refunded > 0);
  if (unlisted.length > 0 && (unclear || refundedAtStripe || !figures.knowsRefunds)) {
    const amount = formatAmount(sum(unlisted, amountOf), currency);
    doubts.push(`The records cannot tell whether they include ${amount} refunded here, so the lower balance holds.`);
  }
  const isMixed = [booked ?? sources, ...charges, ...ours].some((each) => each.currency !== currency);
  return {
    ...figures,
    id,
    currency,
    importedAt: booked?.importedAt,
    refunded: figures.refunded + sum(besides, amountOf),
    reserved: sum(reserved, amountOf),
    blocked: isMixed ? "The records of this order are in more than one currency." : figures.blocked,
    payments: figures.payments.map((payment) => {
      const taken = [...besides, ...reserved].filter((refund) => refund.payment === payment.id);
      return { ...payment, left: Math.max(0, payment.left - sum(taken, amountOf)) };
    }),
    doubts,
  };
}

/**
 * A file gives only a total. A refund made here counts as part of it if a later import raised it by exactly that
 * refund, or by the oldest few together. After any other rise it counts on top, which leaves the lower balance.
 */
function recognise(made: Refund[], booked?: BookedOrder): { unlisted: Refund[]; unclear: boolean } {
  let unlisted = made;
  const doubted = new Set<Refund>();
  let before = 0;
  for (const report of booked?.history.reports ?? []) {
    const rise = report.refunded - before;
    before = report.refunded;
    const earlier = unlisted.filter(({ afterImport }) => afterImport < report.import);
    const ways = [...earlier.map((_, last) => earlier.slice(0, last + 1)), ...earlier.map((refund) => [refund])];
    const listed = ways.find((refunds) => sum(refunds, amountOf) === rise);
    if (listed) unlisted = unlisted.filter((refund) => !listed.includes(refund));
    else for (const refund of earlier) if (refund.amount < rise) doubted.add(refund);
  }
  return { unlisted, unclear: unlisted.some((refund) => doubted.has(refund)) };
}

function fromFile(booked: BookedOrder): Figures {
  const refunded = reportedIn(booked);
  const { told } = booked.history;
  const payments = booked.payments.filter(({ paid }) => paid > 0);
  return {
    source: booked.importedAt ? "import" : "samples",
    paid: sum(payments, ({ paid }) => paid),
    refunded,
    knowsRefunds: told,
    blocked: payments.some(({ partlyRefunded }) => partlyRefunded)
      ? "The import says that part was refunded and not how much. Import a file with the refunded amounts."
      : undefined,
    payments: payments.map(({ id, date, paid, refunded = 0, disputed = false }, index) => ({
      id: id ?? `payment-${index + 1}`,
      date,
      paid,
      left: paid - refunded,
      disputed,
    })),
    doubts:
      !told && refunded > 0 ? ["The last import does not list refunds, so the lower, earlier balance holds."] : [],
  };
}

function fromStripe({ booked, charges, currency, unconfirmed }: Sources): Figures {
  const doubts: string[] = [];
  const charged = sum(charges, ({ paid }) => paid);
  const listed = booked ? sum(booked.payments, ({ paid }) => paid) : charged;
  if (listed !== charged && booked?.currency === currency)
    doubts.push(
      `Conflict: the import has ${formatAmount(listed, currency)} as paid, and Stripe has ${formatAmount(charged, currency)}.`,
    );
  if (unconfirmed) {
    const lack = booked ? "ties this payment to the order" : "says which order this payment is for";
    doubts.push(`The payment comes from the ticket. Nothing on record ${lack}.`);
  }

  // What a file reports beyond what Stripe had by then went another way, such as store credit.
  const importedAt = Date.parse(booked?.importedAt ?? "");
  const byThen = charges.flatMap(({ refunds }) => refunds).filter(({ at }) => at <= importedAt);
  const elsewhere = booked ? Math.max(0, reportedIn(booked) - sum(byThen, amountOf)) : 0;
  if (elsewhere > 0)
    doubts.push(
      `Conflict: the import has ${formatAmount(elsewhere, currency)} refunded that Stripe has not, so the lower balance holds.`,
    );
  const isUnexplained = booked?.payments.some(({ partlyRefunded }) => partlyRefunded) && byThen.every(hasFailed);

  return {
    source: "stripe",
    paid: unconfirmed ? Math.min(listed, charged) : charged,
    refunded: sum(charges, ({ refunded }) => refunded) + elsewhere,
    knowsRefunds: true,
    blocked: booked && isUnexplained ? fromFile(booked).blocked : undefined,
    payments: charges.map(({ id, at, paid, refunded, disputed }) => ({
      id,
      date: dayOf(at),
      paid,
      left: paid - refunded,
      disputed,
    })),
    doubts,
  };
}

function reportedIn({ history }: BookedOrder): number {
  return history.reports.at(-1)?.refunded ?? 0;
}

function amountOf({ amount }: { amount: number }): number {
  return amount;
}
