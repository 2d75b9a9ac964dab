import { subcommand } from "countersign";
import Papa from "papaparse";
import { formatAmount } from "../money/index.js";
import { accounts, type Refund } from "./accounts.js";

const STATUSES: Record<Refund["state"], string> = {
  owed: "to pay",
  reserved: "being sent",
  pending: "pending",
  paid: "paid",
  failed: "failed",
  released: "not paid",
};

const COLUMNS: Record<string, (refund: Refund) => string | undefined> = {
  entry: ({ approval }) => approval,
  order: ({ order }) => order,
  payment: ({ payment }) => payment,
  amount: ({ amount, currency }) => formatAmount(amount, currency).split(" ")[0],
  currency: ({ currency }) => currency,
  method: ({ via }) => (via === "hand" ? "by hand" : "Stripe"),
  status: ({ state }) => STATUSES[state],
  reason: ({ reason }) => reason,
  "approved by": ({ approvedBy }) => approvedBy,
  "approved at": ({ approvedAt }) => approvedAt,
  "paid by": ({ paidBy }) => paidBy,
  "paid at": ({ paidAt }) => paidAt,
  "stripe refund": ({ stripeId }) => stripeId,
};

export const ledger = subcommand({
  description: "Get all approved refunds as CSV",
  async run(_, office) {
    const refunds: Refund[] = [];
    for await (const [, account] of office.records(accounts).list()) refunds.push(...account.refunds);
    refunds.sort((a, b) => Date.parse(a.approvedAt) - Date.parse(b.approvedAt));
    const data = refunds.map((refund) => Object.values(COLUMNS).map((cell) => cell(refund)));
    const csv = Papa.unparse([Object.keys(COLUMNS), ...data], { escapeFormulae: true });
    const owed = refunds.filter(({ state }) => state === "owed").length;
    return {
      text: `Refunds in the ledger: ${refunds.length}. Still to pay by hand: ${owed}.`,
      // The mark tells Excel that this is UTF-8.
      file: { name: "refund-ledger.csv", content: `\ufeff${csv}\r\n` },
    };
  },
});
