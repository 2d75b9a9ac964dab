const FORMATS: Record<string, Intl.DateTimeFormatOptions> = {
  date: { dateStyle: "long" },
  date_short: { dateStyle: "medium" },
  date_long: { dateStyle: "full" },
  date_slash: { day: "2-digit", month: "2-digit", year: "numeric" },
  time: { timeStyle: "short" },
  time_secs: { timeStyle: "medium" },
};

const DAY_MS = 86_400_000;
const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** Fills in a Slack date format, such as `{date_short_pretty} at {time}`, in the reader's time zone. */
export function formatDate(date: Date, format: string, now = new Date()): string {
  return format.replace(/\{(\w+?)(_pretty)?\}/g, (whole, name: string, pretty?: string) => {
    const days = Math.round((startOfDay(date) - startOfDay(now)) / DAY_MS);
    if (pretty && Math.abs(days) <= 1) return relative.format(days, "day");
    if (name === "ago") return ago(date.getTime() - now.getTime());
    // Swedish writes dates as YYYY-MM-DD.
    if (name === "date_num") return date.toLocaleDateString("sv");
    return Object.hasOwn(FORMATS, name) ? date.toLocaleString("en", FORMATS[name]) : whole;
  });
}

function startOfDay(date: Date): number {
  return new Date(date).setHours(0, 0, 0, 0);
}

function ago(ms: number): string {
  const [unit, size] = UNITS.find(([, length]) => Math.abs(ms) >= length) ?? ["second", 1000];
  return relative.format(Math.trunc(ms / size), unit);
}
