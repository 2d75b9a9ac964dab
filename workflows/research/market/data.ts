import { z } from "zod";

// What is read of Yahoo's answers. It spells "missing" in several ways, and each becomes `undefined` here.
const number = z.number().optional().catch(undefined);
const text = z.string().min(1).optional().catch(undefined);
/** The client makes dates of Yahoo's seconds only in answers that fit its own schema. */
const time = z.union([z.date().transform(Number), z.number().transform((seconds) => seconds * 1000)]);

export const Chart = z.object({
  meta: z.object({
    currency: text,
    longName: text,
    shortName: text,
    exchangeTimezoneName: z.string().catch("UTC"),
    regularMarketTime: time.optional().catch(undefined),
    currentTradingPeriod: z.object({ regular: z.object({ start: time, end: time }) }).optional(),
  }),
  quotes: z.array(z.object({ date: time, close: number, adjclose: number, volume: number })),
});
export type Chart = z.output<typeof Chart>;

export const Accounts = z.object({
  price: z.object({ marketCap: number }).optional(),
  defaultKeyStatistics: z
    .object({ trailingEps: number, mostRecentQuarter: time.optional().catch(undefined) })
    .optional(),
  financialData: z
    .object({
      financialCurrency: text,
      totalRevenue: number,
      grossProfits: number,
      grossMargins: number,
      ebitda: number,
      freeCashflow: number,
      totalCash: number,
      totalDebt: number,
      revenueGrowth: number,
      earningsGrowth: number,
    })
    .optional(),
  calendarEvents: z
    .object({ earnings: z.object({ earningsDate: z.array(time), isEarningsDateEstimate: z.boolean().optional() }) })
    .optional()
    .catch(undefined),
});
export type Accounts = z.output<typeof Accounts>;

export const Headlines = z.object({
  news: z.array(z.object({ title: z.string(), publisher: text, link: z.string(), providerPublishTime: time })),
});
export type Headlines = z.output<typeof Headlines>;
