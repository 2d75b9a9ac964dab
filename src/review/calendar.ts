import { DAY } from "../workflow/duration.js";
export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;
type Weekday = (typeof WEEKDAYS)[number];

export interface Calendar {
  /** An IANA name, such as Europe/Berlin. Default: UTC. */
  timeZone?: string;
  /** Default: Monday to Friday. */
  workingDays?: readonly Weekday[];
}

const START_OF_WORK = 9;
/** Every time zone's offset is a multiple of this. */
const QUARTER_HOUR = 15 * 60_000;

interface LocalTime {
  date: string;
  weekday: string;
  hour: number;
}

/** `time` itself on a working day, and otherwise the morning of the next one. */
export function nextWorkingTime(time: number, { timeZone, workingDays = WEEKDAYS.slice(0, 5) }: Calendar): number {
  const local = localIn(timeZone);
  const works = ({ weekday }: LocalTime): boolean => workingDays.includes(weekday as Weekday);
  if (workingDays.length === 0 || works(local(time))) return time;
  return firstQuarterHour(time, (each) => works(local(each)) && local(each).hour >= START_OF_WORK);
}

/** The moment at which a date, written as 2030-01-31, is over. */
export function endOfDay(date: string, { timeZone }: Calendar): number {
  const local = localIn(timeZone);
  return firstQuarterHour(Date.parse(date) - DAY, (each) => local(each).date > date);
}

export function isTimeZone(name: string): boolean {
  try {
    return Boolean(localIn(name));
  } catch {
    return false;
  }
}

function firstQuarterHour(from: number, holds: (time: number) => boolean): number {
  let time = Math.ceil(from / QUARTER_HOUR) * QUARTER_HOUR;
  while (!holds(time)) time += QUARTER_HOUR;
  return time;
}

function localIn(timeZone = "UTC"): (time: number) => LocalTime {
  const digits = { year: "numeric", month: "2-digit", day: "2-digit", hour: "numeric", hourCycle: "h23" } as const;
  const format = new Intl.DateTimeFormat("en-US", { timeZone, weekday: "short", ...digits });
  return (time) => {
    const {
      year,
      month,
      day,
      weekday = "",
      hour,
    } = Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]));
    return { date: `${year}-${month}-${day}`, weekday: weekday.toLowerCase(), hour: Number(hour) };
  };
}
