import { listening } from "../support/listening.js";

const DAY = 86_400_000;
/** A Saturday, so every bar is finished. */
export const NOW = Date.parse("2030-06-15T12:00:00Z");
const seconds = (time) => Math.floor(time / 1000);

/** Bars on the weekdays before `now`, the last close on the latest. Each is a close, or has `close`, `adjclose` and `volume`. */
export function barsOf(list, now = NOW) {
  const opens = Array.from({ length: 600 }, (_, back) => now - (now % DAY) - (back + 1) * DAY + 13.5 * 3_600_000)
    .filter((time) => ![0, 6].includes(new Date(time).getUTCDay()))
    .slice(0, list.length)
    .reverse();
  return list.map((bar, index) => ({
    time: opens[index],
    volume: 1000,
    ...(typeof bar === "object" && bar ? bar : { close: bar, adjclose: bar }),
  }));
}

const FINANCES = {
  financialCurrency: "USD",
  totalRevenue: 4e9,
  grossProfits: 1.7e9,
  ebitda: 8e8,
  freeCashflow: 5e8,
  totalCash: 1e9,
  totalDebt: 3e9,
  revenueGrowth: 0.123,
  earningsGrowth: -0.045,
};

/** Answers as Yahoo does, for ACME alone. `failing` gives an HTTP status for a part of a path. */
export async function yahooServer({ bars = barsOf([98, 99, 100]), meta, finances, eps = 4, summary, news = [] } = {}) {
  const yahoo = {
    url: "",
    calls: [],
    failing: {},
    count: (part) => yahoo.calls.filter((path) => path.includes(part)).length,
  };

  function chart({ searchParams }) {
    const span = bars.filter(({ time }) => seconds(time) >= Number(searchParams.get("period1")));
    const column = (name) => span.map((bar) => bar[name] ?? null);
    const [close, opened] = [column("close"), seconds(bars.at(-1)?.time ?? NOW - DAY)];
    const period = { timezone: "EDT", start: opened, end: opened + 23_400, gmtoffset: -14_400 };
    return {
      meta: {
        ...{ currency: "USD", symbol: "ACME", exchangeName: "NMS", instrumentType: "EQUITY", longName: "Acme Corp." },
        ...{ firstTradeDate: 0, regularMarketTime: opened, gmtoffset: -14_400, timezone: "EDT", priceHint: 2 },
        ...{ exchangeTimezoneName: "America/New_York", regularMarketPrice: 1, dataGranularity: "1d", range: "" },
        ...{ validRanges: [], currentTradingPeriod: { pre: period, regular: period, post: period }, ...meta },
      },
      timestamp: span.length > 0 ? span.map(({ time }) => seconds(time)) : undefined,
      indicators: {
        quote: [span.length > 0 ? { close, open: close, high: close, low: close, volume: column("volume") } : {}],
        adjclose: span.some((bar) => "adjclose" in bar) ? [{ adjclose: column("adjclose") }] : undefined,
      },
    };
  }
  const quoteSummary = () => ({
    price: { maxAge: 1, marketCap: 1e10 },
    defaultKeyStatistics: { maxAge: 1, trailingEps: eps, mostRecentQuarter: seconds(Date.parse("2030-03-31")) },
    financialData: { maxAge: 1, ...FINANCES, ...finances },
    calendarEvents: { maxAge: 1, earnings: { earningsDate: [seconds(Date.parse("2030-07-25T20:00:00Z"))] } },
    ...summary,
  });

  yahoo.url = await listening((request, response) => {
    const url = new URL(request.url, yahoo.url);
    const send = (body, status = 200) => response.writeHead(status).end(JSON.stringify(body));
    yahoo.calls.push(url.pathname);
    const [, status] = Object.entries(yahoo.failing).find(([part]) => url.pathname.includes(part)) ?? [];
    if (status) return response.writeHead(status).end("Too Many Requests");
    if (url.pathname === "/quote/AAPL")
      return response.setHeader("set-cookie", "A3=x; Domain=.yahoo.com; Path=/").end();
    if (url.pathname === "/v1/test/getcrumb") return response.end("crumb");
    if (url.pathname === "/v1/finance/search") {
      const item = ({ age, ...rest }) => ({
        publisher: "Wire",
        providerPublishTime: seconds(NOW - age * DAY),
        ...rest,
      });
      return send({ count: news.length, quotes: [], news: news.map(item) });
    }
    const [name, symbol] = url.pathname.split("/").slice(3);
    const error = { code: "Not Found", description: "No data found, symbol may be delisted" };
    if (symbol !== "ACME") return send({ [name]: { result: null, error } }, 404);
    return send({ [name]: { result: [name === "chart" ? chart(url) : quoteSummary()], error: null } });
  });
  return yahoo;
}
