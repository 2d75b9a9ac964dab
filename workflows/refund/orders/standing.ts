import { dayOf } from "../days.js";
import { formatAmount } from "../money/index.js";
import { counts, type Refund } from "../paying/accounts.js";
import { hasFailed, type StripeRefund } from "../paying/stripe.js";
import { sum } from "../sum.js";
import type { BookedOrder } from "./book.js";
import type { Order } from "./order.js";
import type { Sources } from "./sources.js";

type Figures = Omit<Order, "id" | "currency" | "importedAt" | "unconfirmed" | "reserved">;

interface Recognised {
  unlisted: Refund[];
  unclear: boolean;
  /** By import, how much of its refunded total was made here. */
  listedIn: Map<number, number>;
}

/** Sets what the sources report against the refunds made here, so that none is forgotten or counted twice. */
export function standingOf(sources: Sources, own: Refund[]): Order {
  const { id, currency, booked, charges } = sources;
  const atStripe = new Set(charges.flatMap(({ refunds }) => refunds.map(({ approval }) => approval)));
  const ours = [...sources.strays, ...own].filter((refund) => counts(refund) && !atStripe.has(refund.approval));
  const reserved = ours.filter(({ state }) => state === "reserved");
  const made = ours.filter(({ state }) => state !== "reserved");
  const hasStripe = charges.length > 0;
  // With Stripe at hand, a file is not needed to recognise a refund that went through it.
  const unseen = hasStripe ? made.filter(({ via }) => via === "hand") : made;
  const { unlisted, unclear, listedIn } = recognise(unseen, booked);
  const figures = hasStripe ? fromStripe(sources, listedIn) : fromFile(booked as BookedOrder);
  // Stripe's figures never have a refund that was paid by hand, whatever a file says of it.
  const besides = hasStripe ? made : unlisted;

  const doubts = [...sources.doubts, ...figures.doubts];
  const doubted = charges.some(({ refunded }) => refunded > 0)
    ? unseen
    : unclear || !figures.knowsRefunds
      ? unlisted
      : [];
  if (doubted.length > 0) {
    const amount = formatAmount(sum(doubted, amountOf), currency);
    doubts.push(`The records cannot tell whether they include ${amount} refunded here, so the lower balance holds.`);
  }
  const isMixed = [booked ?? sources, ...charges, ...ours].some((each) => each.currency !== currency);
  return {
    ...figures,
    id,
    currency,
    importedAt: booked?.importedAt,
    unconfirmed: sources.unconfirmed,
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
function recognise(made: Refund[], booked?: BookedOrder): Recognised {
  let unlisted = made;
  const doubted = new Set<Refund>();
  const listedIn = new Map<number, number>();
  let before = 0;
  for (const report of booked?.history.reports ?? []) {
    const rise = report.refunded - before;
    before = report.refunded;
    const earlier = unlisted.filter(({ afterImport }) => afterImport < report.import);
    const ways = [...earlier.map((_, last) => earlier.slice(0, last + 1)), ...earlier.map((refund) => [refund])];
    const listed = ways.find((refunds) => sum(refunds, amountOf) === rise);
    if (listed) unlisted = unlisted.filter((refund) => !listed.includes(refund));
    else for (const refund of earlier) if (refund.amount < rise) doubted.add(refund);
    listedIn.set(report.import, sum(made, amountOf) - sum(unlisted, amountOf));
  }
  return { unlisted, unclear: unlisted.some((refund) => doubted.has(refund)), listedIn };
}

function fromFile(booked: BookedOrder): Figures {
  const { told, reports } = booked.history;
  const refunded = reports.at(-1)?.refunded ?? 0;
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

function fromStripe({ booked, charges, currency, unconfirmed }: Sources, listedIn: Recognised["listedIn"]): Figures {
  const doubts: string[] = [];
  const charged = sum(charges, ({ paid }) => paid);
  const listed = booked ? sum(booked.payments, ({ paid }) => paid) : charged;
  if (listed !== charged && booked?.currency === currency)
    doubts.push(
      `Conflict: the import has ${formatAmount(listed, currency)} as paid, and Stripe has ${formatAmount(charged, currency)}.`,
    );
  if (unconfirmed) {
    const lack = booked ? "ties this payment to the order" : "says which order this payment is for";
    doubts.push(
      `The payment comes from the ticket. Nothing on record ${lack}, so any amount takes the strictest tier.`,
    );
  }

  const refundsBy = (time = ""): StripeRefund[] =>
    charges.flatMap(({ refunds }) => refunds).filter(({ at }) => at <= Date.parse(time));
  // What a file reported beyond what Stripe had by then went another way, such as store credit. A later refund at
  // Stripe does not explain it, however often the same total is imported again.
  const beyond = (booked?.history.reports ?? []).map(
    (report) =>
      report.refunded -
      (listedIn.get(report.import) ?? 0) -
      sum(refundsBy(booked?.finished?.[report.import]), amountOf),
  );
  const elsewhere = Math.max(0, ...beyond);
  if (elsewhere > 0)
    doubts.push(
      `Conflict: the import has ${formatAmount(elsewhere, currency)} refunded that Stripe has not, so the lower balance holds.`,
    );
  const isUnexplained =
    booked?.payments.some(({ partlyRefunded }) => partlyRefunded) && refundsBy(booked.importedAt).every(hasFailed);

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

function amountOf({ amount }: { amount: number }): number {
  return amount;
}
