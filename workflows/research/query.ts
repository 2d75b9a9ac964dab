import { z } from "zod";

export const DAY = 86_400_000;

export const Settings = z.object({
  /** Where requests for Yahoo Finance go instead: a proxy or a stand-in. */
  yahooUrl: z.url({ protocol: /^https?$/ }).optional(),
});

export const Request = z.object({
  ticker: z
    .string()
    .regex(/^\$?[A-Za-z\d^][A-Za-z\d.=&-]{0,19}$/, "write one symbol, such as AAPL or VOD.L")
    .describe("As Yahoo Finance spells it, such as AAPL, BRK-B or VOD.L"),
  days: z.int().min(1).max(90).default(7).meta({ description: "How far back to look for news", positional: "\\d+" }),
});

/** What both branches work from. The time is fixed once, so a restart does not move the window. */
export const Query = z.object({ ticker: z.string(), name: z.string(), days: z.int(), at: z.number() });
export type Query = z.output<typeof Query>;

export function dateOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** The first and the last day whose news counts, in UTC. */
export function windowOf({ at, days }: Query): { from: string; to: string } {
  return { from: dateOf(at - days * DAY), to: dateOf(at) };
}
