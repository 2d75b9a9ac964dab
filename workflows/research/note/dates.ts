const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const MONTH = `(?:${MONTHS.join("|")})(?:uary|ruary|ch|il|e|y|ust|t?ember|t|ober)?\\b\\.?`;
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const DATE = new RegExp(
  `\\b(?:\\d{4}-\\d\\d-\\d\\d|(?:(?<![\\d.,])${DAY} (?:of )?${MONTH}|${MONTH} ${DAY}(?![\\d%]|[.,]\\d))(?:,? \\d{4}\\b)?)`,
  "g",
);

export interface WrittenDate {
  text: string;
  /** `2030-01-15`, or `-01-15` if no year is written. */
  iso: string;
}

/** The days that a text names, and the text without them. */
export function takeDates(text: string): { dates: WrittenDate[]; rest: string } {
  const dates = (text.match(DATE) ?? []).map((date) => ({ text: date.replace(/\.$/, ""), iso: isoOf(date) }));
  return { dates, rest: text.replace(DATE, ";") };
}

function isoOf(date: string): string {
  const month = MONTHS.findIndex((name) => date.includes(name)) + 1;
  if (month === 0) return date;
  const [day = "", year = ""] = date.match(/\d+/g) ?? [];
  return `${year}-${String(month).padStart(2, "0")}-${day.padStart(2, "0")}`;
}
