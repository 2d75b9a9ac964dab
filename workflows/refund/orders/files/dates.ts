import { CountersignError } from "countersign";

export type DateOrder = "dmy" | "mdy";

type Parts = [year: number, month: number, day: number];

const MONTHS = "january february march april may june july august september october november december".split(" ");
const DAY_MS = 86_400_000;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

const YEAR_FIRST = /^(\d{4})(?:[-/.] ?(\d\d?)[-/.] ?(\d\d?)|(\d\d)(\d\d))(?:$|[\sT,.])/i;
// "24-03-09" could also start with its year, so dashes need all four digits.
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)(?:$|[\s,])/;
const DAY_THEN_NAME = /^(?:[a-z]+, )?(\d\d?)(?:st|nd|rd|th|\.)?[ -]([a-z]{3,9})[., -]+(\d{4}|\d\d)(?:$|[\s,])/i;
const NAME_THEN_DAY = /^(?:[a-z]+,? )?([a-z]{3,9})[. -]+(\d\d?)(?:st|nd|rd|th)?[, -]+(\d{4})(?:$|[\s,])/i;
const SERIAL = /^([3-6]\d{4})(?:[.,]\d+)?$/;

/** The order that this date proves, by a day above 12. */
export function dateOrderShownBy(text: string): DateOrder | undefined {
  const [, first, , second] = YEAR_LAST.exec(text) ?? [];
  if (Number(first) > 12) return "dmy";
  return Number(second) > 12 ? "mdy" : undefined;
}

/** The day as written, as YYYY-MM-DD. The time and its zone are dropped. */
export function parseDate(text: string, order: DateOrder | undefined): string {
  const [year, month, day] = partsOf(text, order) ?? [0, 0, 0];
  const exists = month >= 1 && month <= 12 && day >= 1 && Date.UTC(year, month - 1, day) < Date.UTC(year, month, 1);
  if (!exists || year < 1970 || year > 2099) {
    throw new CountersignError("invalid_date", "That is not a date. Write it as 2024-03-21.");
  }
  return `${year}-${String(month).padStart(2, "0")}-${String(day).padStart(2, "0")}`;
}

function partsOf(text: string, order: DateOrder | undefined): Parts | undefined {
  const iso = YEAR_FIRST.exec(text);
  if (iso) return [Number(iso[1]), Number(iso[2] ?? iso[4]), Number(iso[3] ?? iso[5])];
  const numeric = YEAR_LAST.exec(text);
  if (numeric) return inOrder(numeric, order);
  const dayFirst = DAY_THEN_NAME.exec(text);
  if (dayFirst) return [fullYear(dayFirst[3]), monthNamed(dayFirst[2]), Number(dayFirst[1])];
  const nameFirst = NAME_THEN_DAY.exec(text);
  if (nameFirst) return [fullYear(nameFirst[3]), monthNamed(nameFirst[1]), Number(nameFirst[2])];
  const serial = SERIAL.exec(text);
  if (!serial) return undefined;
  const date = new Date(SPREADSHEET_EPOCH + Number(serial[1]) * DAY_MS);
  return [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
}

function inOrder([text, first, separator, second, year]: RegExpExecArray, usual: DateOrder | undefined): Parts {
  const written = [first, second, year].join(separator);
  const shown = dateOrderShownBy(text);
  if (shown && usual && shown !== usual && Math.min(Number(first), Number(second)) <= 12) {
    throw new CountersignError("invalid_date", `${written} does not fit --date-order ${usual}.`);
  }
  // Nowhere is a date with dots written month first.
  const order = shown ?? usual ?? (separator === "." || Number(first) === Number(second) ? "dmy" : undefined);
  if (!order) {
    throw new CountersignError(
      "ambiguous_date",
      `${written} could be day first or month first, and the other dates do not settle it. Import it with --date-order dmy or mdy, or write dates as 2024-03-21.`,
    );
  }
  const [day, month] = order === "dmy" ? [first, second] : [second, first];
  return [fullYear(year), Number(month), Number(day)];
}

function monthNamed(name = ""): number {
  return MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

function fullYear(year = ""): number {
  return Number(year.length === 2 ? `20${year}` : year);
}
