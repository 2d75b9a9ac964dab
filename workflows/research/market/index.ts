import { type Context, StepError } from "countersign";
import { z } from "zod";
import type { Query } from "../query.js";
import { sampleAccounts, sampleChart } from "../sample.js";
import type { Accounts } from "./data.js";
import { Figure } from "./figure.js";
import { businessFigures, valuationFigures } from "./fundamentals.js";
import { historyOf } from "./history.js";
import { priceFigures, sparkline } from "./prices.js";
import { fetchAccounts, fetchChart } from "./yahoo.js";

/** Enough calendar days for 252 trading days, with room for holidays and gaps. */
const HISTORY_DAYS = 420;

export const Market = z.object({ figures: z.array(Figure), sparkline: z.string(), notices: z.array(z.string()) });
export type Market = z.output<typeof Market>;

export async function gatherMarket(query: Query, ctx: Context): Promise<Market> {
  const notices: string[] = [];
  function withoutAccounts(error: unknown): Accounts {
    if (!(error instanceof StepError)) throw error;
    notices.push("The company's accounts could not be fetched, so only prices are shown.");
    return {};
  }

  const chart = ctx.rehearsal ? sampleChart(query) : await fetchChart(query, HISTORY_DAYS, ctx);
  const history = historyOf(chart, query.at);
  const last = history.days.at(-1);
  if (!last) throw new StepError("no-prices", "Yahoo Finance has no closing price for this ticker.");
  const accounts = ctx.rehearsal ? sampleAccounts(query) : await fetchAccounts(query, ctx).catch(withoutAccounts);

  const quote = { meta: chart.meta, currency: history.currency, last };
  const figures = [
    ...priceFigures(history, last),
    ...valuationFigures(accounts, quote),
    ...businessFigures(accounts, quote, query.at),
  ];
  return { figures, sparkline: sparkline(history), notices };
}
