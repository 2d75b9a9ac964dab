import type { Accounts, Chart } from "./market/data.js";
import type { Article } from "./news/articles.js";
import { DAY, dateOf, type Query } from "./query.js";

// The made-up company that stands in for every ticker in a rehearsal. Its dates follow the clock.

export const SAMPLE = { ticker: "SAMPLE", name: "Example Widgets" };

export function sampleChart({ at }: Query): Chart {
  const weekdays = Array.from({ length: 400 }, (_, index) => at - (400 - index) * DAY)
    .filter((time) => new Date(time).getUTCDay() % 6 !== 0)
    .slice(-260);
  const quotes = weekdays.map((date, index) => {
    const close = 38 + index / 20 + 4 * Math.sin(index / 19) + Math.sin(index / 3);
    return { date, close, adjclose: close, volume: 2_000_000 + 90_000 * (index % 13) };
  });
  return { meta: { currency: "USD", exchangeTimezoneName: "UTC", regularMarketTime: weekdays.at(-1) }, quotes };
}

export function sampleAccounts({ at }: Query): Accounts {
  const now = new Date(at);
  return {
    price: { marketCap: 6.5e9 },
    defaultKeyStatistics: {
      trailingEps: 2.4,
      mostRecentQuarter: Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1, 0),
    },
    financialData: {
      financialCurrency: "USD",
      totalRevenue: 2.1e9,
      grossProfits: 9.2e8,
      ebitda: 4.8e8,
      freeCashflow: 2.3e8,
      totalCash: 4e8,
      totalDebt: 9e8,
      revenueGrowth: 0.084,
      earningsGrowth: -0.031,
    },
    calendarEvents: { earnings: { earningsDate: [at + 55 * DAY] } },
  };
}

export function sampleArticles({ at }: Query): Article[] {
  const headlines = {
    order: "Example Widgets wins an order for 40,000 sprockets",
    delay: "Example Widgets delays its second factory",
  };
  return Object.entries(headlines).map(([path, title], age) => ({
    title,
    excerpt: "",
    source: "Sample News",
    url: `https://example.com/${path}`,
    date: dateOf(at - age * DAY),
  }));
}
