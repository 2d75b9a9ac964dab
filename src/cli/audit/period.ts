import { casual, GB } from "chrono-node/en";
import type { Period } from "../../store/chains.js";
import { DAY } from "../../workflow/duration.js";
import { misuse } from "../arguments.js";

/** `--to` includes the whole of a day or month that it names. Times are UTC unless they carry an offset. */
export function readPeriod({ from, to }: { from?: string; to?: string }, now: number): Period {
  return {
    from: from === undefined ? undefined : readSpan("--from", from.trim(), now)[0],
    to: to === undefined ? undefined : readSpan("--to", to.trim(), now)[1],
  };
}

function readSpan(option: string, given: string, now: number): [start: number, end: number] {
  const text = given.replace(/^(\d{4})[-/](\d\d?)$/, "$2/$1").replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  const [monthFirst, dayFirst] = [casual, GB].map((language) => {
    const [found] = language.parse(text, { instant: new Date(now), timezone: 0 });
    return found?.text === text && !found.end ? found.start : undefined;
  });
  // The parser would take 2026-13-01 for the 13th of January.
  if (!monthFirst || !dayFirst || Number(/^\d{4}\W(\d+)/.exec(text)?.[1]) > 12) {
    throw misuse(`${option} takes a date such as 2026-03-31, "31 March 2026" or yesterday, not "${given}".`);
  }
  const [one, other] = [monthFirst, dayFirst].map((reading) => reading.date().toISOString().slice(0, 10));
  if (one !== other) throw misuse(`${option} ${given} could be ${one} or ${other}. Write the one you mean that way.`);
  if (!monthFirst.isCertain("year")) throw misuse(`${option} ${given} names no year. Write it like ${one}.`);

  const date = monthFirst.date();
  if (monthFirst.isCertain("hour")) return [date.getTime(), date.getTime()];
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  if (!monthFirst.isCertain("day")) return [Date.UTC(year, month), Date.UTC(year, month + 1)];
  const day = Date.UTC(year, month, date.getUTCDate());
  return [day, day + DAY];
}
