import { dateOf } from "../query.js";
import type { Accounts, Chart } from "./data.js";
import { change, type Figure, figure, large, multiple, percent, positive, ratio } from "./figure.js";
import { type Day, localDate } from "./history.js";

interface Quote {
  meta: Chart["meta"];
  currency: string;
  last: Day;
}

export function valuationFigures(accounts: Accounts, { meta, currency, last }: Quote): Figure[] {
  const { financialCurrency, totalRevenue, ebitda, totalCash, totalDebt } = accounts.financialData ?? {};
  const eps = accounts.defaultKeyStatistics?.trailingEps;
  const cap = positive(accounts.price?.marketCap);
  const value = cap && totalDebt !== undefined && totalCash !== undefined ? cap + totalDebt - totalCash : undefined;
  // The market value is that of the latest trade, which may be later than the last close.
  const traded = meta.regularMarketTime === undefined ? undefined : localDate(meta, meta.regularMarketTime);
  const unlessPositive = (name: string, divisor?: number): string =>
    (divisor ?? 1) > 0 ? "" : `${name} not above zero`;

  const figures = [
    figure("P/E", multiple(ratio(last.close, eps)), last.date, unlessPositive("earnings", eps)),
    figure("P/S", multiple(ratio(cap, totalRevenue)), traded),
    figure("Enterprise value", value === undefined ? undefined : `${large(value)} ${currency}`, traded),
    figure("EV/EBITDA", multiple(ratio(positive(value), ebitda)), traded, unlessPositive("EBITDA", ebitda)),
  ];
  if (financialCurrency === currency) return figures;
  // Each of them would mix the price's currency with that of the accounts.
  const reason = financialCurrency ? `accounts are in ${financialCurrency}` : "";
  return figures.map(({ label }) => figure(label, undefined, undefined, reason));
}

export function businessFigures(accounts: Accounts, { meta }: Quote, now: number): Figure[] {
  const { totalRevenue, grossProfits, grossMargins, freeCashflow, revenueGrowth, earningsGrowth } =
    accounts.financialData ?? {};
  const ended = accounts.defaultKeyStatistics?.mostRecentQuarter;
  const [quarter, year] = ended === undefined ? [] : [`quarter to ${dateOf(ended)}`, `year to ${dateOf(ended)}`];
  // Yahoo gives 0 for a company that reports no gross margin, such as a bank.
  const gross = grossMargins === 0 || grossProfits === 0 ? undefined : grossProfits;
  const { earningsDate = [], isEarningsDateEstimate } = accounts.calendarEvents?.earnings ?? {};
  const next = earningsDate.map((time) => localDate(meta, time)).find((date) => date >= localDate(meta, now));

  return [
    figure("Revenue, year on year", change(revenueGrowth), quarter),
    figure("EPS, year on year", change(earningsGrowth), quarter),
    figure("Gross margin", percent(ratio(gross, totalRevenue)), year),
    figure("Free-cash-flow margin", percent(ratio(freeCashflow, totalRevenue)), year),
    figure("Next earnings", next, isEarningsDateEstimate || earningsDate.length > 1 ? "estimated" : ""),
  ];
}
