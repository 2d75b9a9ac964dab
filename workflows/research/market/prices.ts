import { change, type Figure, figure, large, multiple, positive, price, ratio } from "./figure.js";
import type { Day, History } from "./history.js";

const YEAR = 252;
const VOLUME_DAYS = 20;
const SHORT = "history too short";
const BARS = "▁▂▃▄▅▆▇█";
const WIDTH = 36;

export function priceFigures({ days, currency, adjusted }: History, last: Day): Figure[] {
  const year = days.length >= YEAR ? days.slice(-YEAR) : undefined;
  const prices = year?.map((day) => day.price) ?? [];
  const [low, high] = [Math.min(...prices), Math.max(...prices)];

  function changeOver(count: number): Figure {
    const start = days.at(-1 - count);
    return figure(
      `Change, ${count} trading days`,
      change(start && last.price / start.price - 1),
      `since ${start?.date}`,
      SHORT,
    );
  }

  return [
    figure(adjusted ? "Last adjusted close" : "Last close, unadjusted", `${price(last.price)} ${currency}`, last.date),
    changeOver(21),
    changeOver(63),
    figure("252-day range", year && `${price(low)} to ${price(high)} ${currency}`, `since ${year?.[0]?.date}`, SHORT),
    figure("From the 252-day high", change(year && last.price / high - 1), last.date, SHORT),
    figure("Volume", large(positive(last.volume)), last.date),
    figure("Volume / 20-day mean", multiple(ratio(positive(last.volume), meanVolume(days))), last.date),
  ];
}

/** Of the days before the last, so that a spike does not raise the mean that it is measured against. */
function meanVolume(days: Day[]): number | undefined {
  const volumes = days.slice(-1 - VOLUME_DAYS, -1).flatMap(({ volume }) => volume ?? []);
  return volumes.length === VOLUME_DAYS ? volumes.reduce((sum, volume) => sum + volume) / VOLUME_DAYS : undefined;
}

/** Evenly spaced prices of up to a year, from the first day to the last. */
export function sparkline({ days }: History): string {
  const year = days.slice(-YEAR);
  const width = Math.min(WIDTH, year.length);
  const at = (column: number): number => year[Math.round((column * (year.length - 1)) / (width - 1 || 1))]?.price ?? 0;
  const prices = Array.from({ length: width }, (_, column) => at(column));
  const [low, high] = [Math.min(...prices), Math.max(...prices)];
  const bars = prices.map((each) => BARS[Math.round((ratio(each - low, high - low) ?? 0.5) * (BARS.length - 1))]);
  return `${year[0]?.date} ${bars.join("")} ${year.at(-1)?.date}`;
}
