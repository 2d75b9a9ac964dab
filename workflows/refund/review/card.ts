import type { View } from "countersign";
import { escapeMarkdown } from "countersign";
import { daysSince } from "../days.js";
import { quoted } from "../markdown.js";
import { formatAmount } from "../money/index.js";
import type { Payment } from "../orders/order.js";
import type { Finding, Triage } from "../triage/case.js";
import type { Proposal } from "./proposal.js";
import { warningsAbout } from "./warnings.js";

/** Facts from code come first, then warnings from code. What models and the customer wrote comes last, in quotes. */
export function cardOf(proposal: Proposal): View {
  const { order, amount, triage, changes } = proposal;
  const stopped = changes && `**Back for review, with nothing paid.** ${escapeMarkdown(changes.join(" "))}`;
  const sections = [
    stopped,
    factsText(proposal),
    warningsText(warningsAbout(proposal)),
    triage && `---\n\n${triageText(triage)}`,
  ];
  return {
    title: amount > 0 ? `Refund ${formatAmount(amount, order.currency)} on ${order.id}` : `No refund on ${order.id}`,
    body: sections.filter(Boolean).join("\n\n"),
  };
}

function factsText(proposal: Proposal): string {
  const { order, payment, amount, recommended = amount, reason } = proposal;
  const shown = (minor: number): string => formatAmount(minor, order.currency);
  const line = ({ id, paid, left, date }: Payment): string => {
    const facts = [id, shown(paid), date, left < paid && `${shown(left)} left`].filter(Boolean).join(" · ");
    return `- ${escapeMarkdown(facts)}${id === payment && amount > 0 ? " ← **to be refunded**" : ""}`;
  };
  const advised = recommended === amount ? "" : ` (the model recommended ${shown(recommended)})`;
  const unknown = order.knowsRefunds ? "" : " (the import does not list refunds made elsewhere)";
  return [
    `**Proposed:** ${shown(amount)}${advised} · **Reason given:** ${reason}`,
    `**Paid:** ${shown(order.paid)} · **Already refunded:** ${shown(order.refunded)}${unknown}`,
    `**On approval:** ${effectOf(proposal)}`,
    `**Payments,** ${sourceOf(proposal)}:`,
    ...order.payments.map(line),
  ].join("\n");
}

function effectOf({ amount, via }: Proposal): string {
  if (amount === 0) return "the request is closed, and no money moves.";
  if (via === "stripe") return "Stripe refunds it at once.";
  return "no money moves by itself. It goes into the ledger, to be paid by hand.";
}

function sourceOf({ order: { source, importedAt }, asOf }: Proposal): string {
  if (!importedAt) return source === "stripe" ? "from Stripe" : "from the sample orders";
  const day = importedAt.slice(0, 10);
  const days = daysSince(day, new Date(asOf));
  const age = days <= 0 ? "today" : days === 1 ? "1 day old" : `${days} days old`;
  return `from ${source === "stripe" ? "Stripe and " : ""}the import of ${day} (${age})`;
}

export function warningsText(warnings: string[]): string {
  return warnings.map((warning) => `⚠️ **${escapeMarkdown(warning)}**`).join("\n");
}

export function triageText({ ticket, claims, recommendation }: Triage): string {
  const checked = claims.map(
    ({ claim, findings }, index) => `${index + 1}. ${[quoted(claim, 120), ...findings.map(findingText)].join("\n   ")}`,
  );
  return [
    `**The model recommends** (advice, not fact)\n> ${quoted(recommendation, 400)}`,
    claims.length > 0 && `**The customer claims** (unverified, as read and checked by models)\n${checked.join("\n")}`,
    `**The customer wrote**\n> ${quoted(ticket, 1000)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function findingText({ source, verdict, evidence }: Finding): string {
  return `_${source}: ${verdict}._${evidence.length > 0 ? ` On record: ${escapeMarkdown(evidence.join("; "))}` : ""}`;
}
