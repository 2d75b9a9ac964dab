import type { Chart } from "./data.js";
import { positive } from "./figure.js";

/** Yahoo quotes some exchanges in a hundredth of the currency, while it gives their accounts in the currency itself. */
const HUNDREDTHS: Record<string, string> = { GBp: "GBP", GBX: "GBP", ZAc: "ZAR", ILA: "ILS" };

export interface Day {
  date: string;
  /** Adjusted for dividends and splits, if the history is. */
  price: number;
  close: number | undefined;
  volume: number | undefined;
}

export interface History {
  /** Finished trading days that have a price, oldest first. */
  days: Day[];
  currency: string;
  adjusted: boolean;
}

export function historyOf({ meta, quotes }: Chart, now: number): History {
  const whole = HUNDREDTHS[meta.currency ?? ""];
  const inWhole = (value: number | undefined): number | undefined => positive(value && value / (whole ? 100 : 1));
  const session = meta.currentTradingPeriod?.regular;
  const unfinished = session && now < session.end ? localDate(meta, session.start) : undefined;
  const adjusted = quotes.some(({ adjclose }) => adjclose !== undefined);

  // By date, because Yahoo sometimes gives the last day twice.
  const days = new Map<string, Day>();
  for (const { date: time, close, adjclose, volume } of quotes) {
    const [date, price] = [localDate(meta, time), inWhole(adjusted ? adjclose : close)];
    if (price !== undefined && date !== unfinished) days.set(date, { date, price, close: inWhole(close), volume });
  }
  return { days: [...days.values()], currency: whole ?? meta.currency ?? "(currency unknown)", adjusted };
}

/** The date at the exchange. Today's offset would misdate a midnight bar from the other side of a change of clocks. */
export function localDate({ exchangeTimezoneName: timeZone }: Chart["meta"], time: number): string {
  // Swedish writes dates as ISO 8601 does.
  return new Date(time).toLocaleDateString("sv", { timeZone });
}
