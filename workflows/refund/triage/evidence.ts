import type { Office } from "countersign";
import { daysSince } from "../days.js";
import { formatAmount } from "../money/index.js";
import type { Order } from "../orders/order.js";
import { sampleIncidents } from "../orders/samples.js";
import { Settings } from "../settings.js";

/** A read-only tool. It takes no arguments, so it can only ever show the run's own order. */
export interface Evidence {
  name: string;
  description: string;
  read(order: Order, office: Office): string[];
}

const INCIDENT_DAYS = 3;

export const payments: Evidence = {
  name: "payments",
  description: "The payments that were taken for the order.",
  read({ payments, currency }) {
    const each = payments.map(
      ({ id, paid, date, disputed }) =>
        `${id} took ${formatAmount(paid, currency)}${date ? ` on ${date}` : ""}${disputed ? " and is disputed" : ""}`,
    );
    const amounts = new Set(payments.map(({ paid }) => formatAmount(paid, currency)));
    const alike = payments.length > 1 && amounts.size === 1 ? `, each of ${[...amounts][0]}` : "";
    return [`the order has ${payments.length} ${payments.length === 1 ? "payment" : "payments"}${alike}`, ...each];
  },
};

export const refunds: Evidence = {
  name: "refunds",
  description: "What has been refunded on the order.",
  read: ({ refunded, currency, knowsRefunds }) =>
    knowsRefunds || refunded > 0 ? [`${formatAmount(refunded, currency)} has been refunded`] : [],
};

export const incidents: Evidence = {
  name: "incidents",
  description: "Known incidents around the days on which the order was paid.",
  read({ payments, source }, office) {
    const known = [
      ...office.settings(Settings).incidents,
      ...(source === "samples" ? sampleIncidents(office.now()) : []),
    ];
    const isNear = (day: string): boolean =>
      payments.some(({ date }) => date && Math.abs(daysSince(day, new Date(date))) <= INCIDENT_DAYS);
    return known.filter(({ date }) => isNear(date)).map(({ date, summary }) => `incident of ${date}: ${summary}`);
  },
};
