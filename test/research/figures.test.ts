import { expect, test } from "vitest";
import { cardOf, desk } from "./support.js";
import { barsOf, NOW } from "./yahoo.js";

// The expected values are worked out by hand from round numbers, as the comments show.

/** The card's table, as `{ label: "value | basis" }`. */
async function tableFor(data) {
  const { body } = cardOf(await (await desk(data)).research());
  const rows = [...body.matchAll(/^\| (.+?) \| (.*) \|$/gm)].slice(2);
  return Object.assign(Object.fromEntries(rows.map(([, label, rest]) => [label, rest.replace(/ \| $/, "")])), {
    sparkline: /^\*\*Price:\*\* (.+)$/m.exec(body)?.[1],
  });
}
const flat = (length, close = 100) => Array(length).fill(close);

test("every figure of a full history", async () => {
  // Counted back from the last day. Day 252 lies just outside the range, and day 21 just outside the mean of volumes.
  const adjusted = { 0: 120, 21: 96, 63: 150, 100: 160, 251: 75, 252: 10, 253: 500 };
  const volumes = { 0: 4500, 20: 11_000, 21: 900_000 };
  const bars = flat(280).map((usual, index) => {
    const adjclose = adjusted[279 - index] ?? usual;
    return { adjclose, close: adjclose + 4, volume: volumes[279 - index] ?? 1000 };
  });
  expect(await tableFor({ bars: barsOf(bars) })).toEqual({
    "Last adjusted close": "120.00 USD | 2030-06-14",
    "Change, 21 trading days": "+25.0% | since 2030-05-16", // 120 / 96; four weeks and a day
    "Change, 63 trading days": "-20.0% | since 2030-03-19", // 120 / 150; twelve weeks and three days
    "252-day range": "75.00 to 160.00 USD | since 2029-06-28", // fifty weeks and a day
    "From the 252-day high": "-25.0% | 2030-06-14", // 120 / 160
    Volume: "4.5 thousand | 2030-06-14",
    "Volume / 20-day mean": "3.0x | 2030-06-14", // 4,500 / ((19 × 1,000 + 11,000) / 20)
    "P/E": "31.0x | 2030-06-14", // the raw close, 124 / 4
    "P/S": "2.5x | 2030-06-14", // 10 / 4
    "Enterprise value": "12 billion USD | 2030-06-14", // 10 + 3 - 1
    "EV/EBITDA": "15.0x | 2030-06-14", // 12 / 0.8
    "Revenue, year on year": "+12.3% | quarter to 2030-03-31",
    "EPS, year on year": "-4.5% | quarter to 2030-03-31",
    "Gross margin": "42.5% | year to 2030-03-31", // 1.7 / 4
    "Free-cash-flow margin": "12.5% | year to 2030-03-31", // 0.5 / 4
    "Next earnings": "2030-07-25",
    sparkline: expect.stringMatching(/^2029-06-28 ▁▃+█▃+▅ 2030-06-14$/), // 75, 100, 160, 100, 120
  });
});

const SHORT = "n/a | history too short";

test.each([
  [
    "a short history",
    { bars: barsOf([80, ...flat(21)]) },
    {
      "Change, 21 trading days": "+25.0% | since 2030-05-16",
      "Change, 63 trading days": SHORT,
      "252-day range": SHORT,
      "From the 252-day high": SHORT,
    },
  ],
  [
    "a single day",
    { bars: barsOf([7]) },
    { "Change, 21 trading days": SHORT, "Volume / 20-day mean": "n/a", sparkline: "2030-06-14 ▅ 2030-06-14" },
  ],
  ["a steady rise", { bars: barsOf([1, 2, 3, 4, 5, 6, 7, 8]) }, { sparkline: "2030-06-05 ▁▂▃▄▅▆▇█ 2030-06-14" }],
  [
    "gaps, the last day among them",
    { bars: barsOf([50, ...flat(10), null, 0, { close: 999, adjclose: null }, ...flat(10), 110, null]) },
    { "Last adjusted close": "110.00 USD | 2030-06-13", "Change, 21 trading days": "+120.0% | since 2030-05-10" },
  ],
  [
    "a gap in the volumes",
    { bars: barsOf([...flat(25), { close: 1, adjclose: 1, volume: null }, 100]) },
    { Volume: "1 thousand | 2030-06-14", "Volume / 20-day mean": "n/a" },
  ],
  [
    "no volume, as for an index",
    { bars: barsOf(flat(30, { close: 1, adjclose: 1, volume: 0 })) },
    { Volume: "n/a", "Volume / 20-day mean": "n/a" },
  ],
  [
    "today's unfinished bar",
    { now: Date.parse("2030-06-14T15:00:00Z") },
    { "Last adjusted close": "99.00 USD | 2030-06-13", "P/S": "2.5x | 2030-06-14" },
  ],
  [
    "today's finished bar",
    { now: Date.parse("2030-06-14T20:30:00Z") },
    { "Last adjusted close": "100.00 USD | 2030-06-14" },
  ],
  [
    "a last day that is given twice",
    { bars: [...barsOf([80, ...flat(21)]), { time: Date.parse("2030-06-14T20:00:00Z"), close: 88, adjclose: 88 }] },
    { "Change, 21 trading days": "+10.0% | since 2030-05-16" },
  ],
  [
    "an exchange whose day begins before UTC's",
    {
      bars: [{ time: Date.parse("2030-06-13T22:00:00Z"), close: 5, adjclose: 5 }],
      meta: { gmtoffset: 43_200, exchangeTimezoneName: "Pacific/Auckland" },
    },
    { "Last adjusted close": "5.00 USD | 2030-06-14" },
  ],
  [
    "a bar near midnight, from before the clocks changed",
    { bars: [{ time: Date.parse("2030-03-01T04:30:00Z"), close: 5, adjclose: 5 }] },
    { "Last adjusted close": "5.00 USD | 2030-02-28" },
  ],
  ["no adjusted closes", { bars: barsOf([{ close: 7 }]) }, { "Last close, unadjusted": "7.00 USD | 2030-06-14" }],
  [
    "a quote in pence",
    { bars: barsOf([1852]), meta: { currency: "GBp" }, finances: { financialCurrency: "GBP" }, eps: 2 },
    {
      "Last adjusted close": "18.52 GBP | 2030-06-14",
      "P/E": "9.3x | 2030-06-14",
      "Enterprise value": "12 billion GBP | 2030-06-14",
    },
  ],
  [
    "a penny stock",
    { bars: barsOf([0.35]), meta: { currency: "GBp" } },
    { "Last adjusted close": "0.0035 GBP | 2030-06-14" },
  ],
  [
    "accounts in another currency",
    { finances: { financialCurrency: "TWD" } },
    {
      ...Object.fromEntries(
        ["P/E", "P/S", "Enterprise value", "EV/EBITDA"].map((name) => [name, "n/a | accounts are in TWD"]),
      ),
      "Gross margin": "42.5% | year to 2030-03-31",
    },
  ],
  ...[0, -5].map((amount) => [
    `EBITDA and earnings of ${amount}`,
    { finances: { ebitda: amount * 1e8, freeCashflow: -1e9 }, eps: amount },
    {
      "EV/EBITDA": "n/a | EBITDA not above zero",
      "P/E": "n/a | earnings not above zero",
      "Free-cash-flow margin": "-25.0% | year to 2030-03-31",
    },
  ]),
  [
    "more cash than the company is worth",
    { finances: { totalCash: 15e9 } },
    { "Enterprise value": "-2 billion USD | 2030-06-14", "EV/EBITDA": "n/a" },
  ],
  [
    "figures that are missing in each of Yahoo's ways, and a true zero",
    { finances: { totalDebt: {}, freeCashflow: null, earningsGrowth: undefined, grossMargins: 0, revenueGrowth: 0 } },
    {
      "Enterprise value": "n/a",
      "Free-cash-flow margin": "n/a",
      "EPS, year on year": "n/a",
      "Gross margin": "n/a",
      "Revenue, year on year": "0.0% | quarter to 2030-03-31",
    },
  ],
  ["no revenue", { finances: { totalRevenue: 0 } }, { "P/S": "n/a", "Gross margin": "n/a" }],
  [
    "a fund, and an earnings date that has passed",
    { summary: { financialData: undefined, calendarEvents: { earnings: { earningsDate: [NOW / 1000 - 200_000] } } } },
    { "P/S": "n/a", "Next earnings": "n/a", "Last adjusted close": "100.00 USD | 2030-06-14" },
  ],
])("%s", async (_, data, expected) => expect(await tableFor(data)).toMatchObject(expected));
