import { escapeMarkdown, withoutLinks } from "countersign";
import { type Dossier, hasFailed } from "../gather.js";
import type { Market } from "../market/index.js";
import type { News } from "../news/index.js";
import { windowOf } from "../query.js";

export const NEWS_HEADING = "## News";
export const DISCLAIMER = "_For information only. This is not investment advice._";

const MADE_UP = "**A made-up company.** This is a rehearsal: its figures and news are samples, whatever the ticker.";

const plain = (text: string): string => escapeMarkdown(withoutLinks(text));

/** The name, what is missing and the figures. It comes first, so no markup in the prose can reach into it. */
export function headOf({ name, ticker, market, news }: Dossier, madeUp: boolean): string {
  const notices = [
    ...(madeUp ? [MADE_UP] : []),
    ...(hasFailed(market)
      ? ["**Market data could not be fetched,** so this note rests on the news alone."]
      : market.notices),
    ...(hasFailed(news)
      ? ["**News could not be fetched,** so this note rests on the market data alone."]
      : gapsIn(news)),
  ];
  const figures = hasFailed(market) ? [] : [`**Price:** ${market.sparkline}`, tableOf(market)];
  return [`# ${plain(`${name} (${ticker})`)}`, ...notices.map((notice) => `> ${notice}`), ...figures].join("\n\n");
}

function gapsIn({ unclassified }: News): string[] {
  if (!unclassified) return [];
  return [`**The news is incomplete:** ${unclassified} of the articles found could not be classified.`];
}

function tableOf({ figures }: Market): string {
  const rows = figures.map(({ label, value, basis }) => `| ${[label, value, basis].map(escapeMarkdown).join(" | ")} |`);
  return ["| Figure | Value | As of |", "| --- | ---: | --- |", ...rows].join("\n");
}

export function newsOf(dossier: Dossier): string {
  if (hasFailed(dossier.news)) return "";
  const { from, to } = windowOf(dossier);
  const stories = dossier.news.stories.map(itemOf).join("\n") || "None was found.";
  return `${NEWS_HEADING}, ${from} to ${to}\n\n${stories}`;
}

function itemOf({ title, source, date, url, sentiment, summary, whyItMatters }: News["stories"][number]): string {
  return [
    `- **${plain(title).trim()}** (${sentiment})`,
    `Summary: ${plain(summary)}`,
    `Why it matters: ${plain(whyItMatters)}`,
    `Source: ${plain(source)}, ${date}, <${url}>`,
  ].join("\\\n  ");
}

/** All that the reporter is told, and so all that its numbers can rest on. The classifier's words are not among it. */
export function factsOf(dossier: Dossier): string {
  const { name, ticker, market, news } = dossier;
  const { from, to } = windowOf(dossier);
  const figures = hasFailed(market)
    ? ["Unavailable."]
    : market.figures.map(({ label, value, basis }) => `- ${label}: ${value}${basis && ` (${basis})`}`);
  const stories = hasFailed(news)
    ? ["Unavailable."]
    : news.stories.map(({ title, excerpt, source, date, sentiment }) =>
        `- ${source}, ${date}, ${sentiment}: ${withoutLinks(`${title}. ${excerpt}`)}`.replace(/\s+/g, " "),
      );
  return [`Research on: ${name} (${ticker})`, "Figures:", ...figures, `News, ${from} to ${to}:`, ...stories].join("\n");
}
