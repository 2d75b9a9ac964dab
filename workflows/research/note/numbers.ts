import { takeDates } from "./dates.js";

/** By first letter, which fits "m", "mn" and "million" alike. "Thousand" is spelt out, to tell it from "trillion". */
const SCALES: Record<string, number> = { thousand: 1e3, k: 1e3, m: 1e6, b: 1e9, t: 1e12 };
const CODE = Intl.supportedValuesOf("currency").join("|");
const NUMBER = new RegExp(
  [
    String.raw`(?<![\p{L}\d.,])(?<sign>[+−-])?(?<before>[A-Z]{0,2}\p{Sc}|(?:${CODE}) ?)?`,
    String.raw`(?<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)`,
    String.raw`(?: ?(?<scale>[Tt]housand|[MmBb]illion|[Tt]rillion|[mbt]n|[kKmMbBT])\b)?`,
    String.raw`(?: ?(?<unit>%|per ?cent\b|[x×](?!\p{L})|times\b|p(?:ence)?\b|(?:${CODE})\b))?`,
  ].join(""),
  "gu",
);

/** Numbers that measure nothing: spans of time, the numbering of a list, and names. */
const NO_QUANTITY =
  /(?<![\d.,])\d{1,3}[ -](?:trading[ -])?(?:day|session|week|month|quarter|year)s?\b|^ *\d+[.)] |\b\d+(?:st|nd|rd|th|-[KQF])\b|\bS\\?&P 500\b/gm;
const YEAR = /^(?:19|20)\d\d$/;
/** The low end of a range takes the unit of its high end: "12 to 15%", but not "in 2030 to 15%". */
const RANGE = new RegExp(
  String.raw`(?<![\d.,])(?!(?:19|20)\d\d )(\d[\d.,]*)(?=(?: to |[–-])\d[\d.,]*((?: [mb]illion)?(?:%| (?:${CODE})\b)?))`,
  "g",
);
const HEDGE = "(?: (?:by|of|about|around|roughly|nearly|almost|some))* $";
const UP = new RegExp(`\\b(?:up|rose|risen|grew|grown|gain(?:ed)?|climbed|increased?)${HEDGE}`, "i");
const DOWN = new RegExp(`\\b(?:down|fell|fallen|lost|drop(?:ped)?|declined?|decreased?|shrank|slipped)${HEDGE}`, "i");

interface Quantity {
  text: string;
  size: number;
  /** How far the true value can be from `size`, given the digits that are written. */
  slack: number;
  /** `%`, `x` or a currency's sign. */
  unit: string | undefined;
  /** 1 or -1 if a sign or a word such as "fell" says so, else 0. */
  direction: number;
}

/** The numbers and dates in the text that are not in the facts, nor a rounding of one there. */
export function unsupportedNumbers(text: string, facts: string): string[] {
  const [said, known] = [takeDates(text.replace(/[*_`]/g, "")), takeDates(facts)];
  const evidence = quantitiesIn(known.rest);
  const unsupported = [
    ...quantitiesIn(said.rest).filter((claim) => !evidence.some((fact) => supports(fact, claim))),
    ...said.dates.filter(({ iso }) => !known.dates.some((date) => date.iso.endsWith(iso) || iso.endsWith(date.iso))),
  ];
  return [...new Set(unsupported.map((each) => each.text))];
}

function supports(fact: Quantity, claim: Quantity): boolean {
  const sameUnit = fact.unit === claim.unit || (!(fact.unit && claim.unit) && ![fact.unit, claim.unit].includes("%"));
  const close = Math.abs(fact.size - claim.size) <= claim.slack * (1 + 1e-9);
  return sameUnit && close && fact.direction * claim.direction >= 0;
}

function quantitiesIn(whole: string): Quantity[] {
  const text = whole
    .replace(NO_QUANTITY, ";")
    .replace(RANGE, "$1$2")
    .replace(/(?<=%)-/g, " ");
  return [...text.matchAll(NUMBER)].flatMap(({ 0: written, index, groups = {} }) => {
    if (YEAR.test(written.replace(/^-/, ""))) return [];
    const { sign, before, digits = "", scale = "", unit = "" } = groups;
    const pence = /^p(?:ence)?$/.test(unit);
    const factor = (SCALES[scale.toLowerCase()] ?? SCALES[scale.charAt(0).toLowerCase()] ?? 1) / (pence ? 100 : 1);
    const lead = text.slice(Math.max(index - 40, 0), index);
    const direction = sign ? (sign === "+" ? 1 : -1) : Number(UP.test(lead)) - Number(DOWN.test(lead));
    const plain = digits.replaceAll(",", "");
    const [size, slack] = [Number(plain) * factor, slackOf(plain) * factor];
    return [{ text: written, size, slack, unit: pence ? "£" : unitOf(before?.trim() ?? unit), direction }];
  });
}

/** Half of the last digit. Zeros at the end may be rounding too, but by no more than 5%. */
function slackOf(digits: string): number {
  const [, fraction] = digits.split(".");
  if (fraction) return 0.5 / 10 ** fraction.length;
  const zeros = digits.length - digits.replace(/(?<!0)0+$/, "").length;
  return Math.max(0.5, Math.min(0.5 * 10 ** zeros, Number(digits) * 0.05));
}

function unitOf(written: string): string | undefined {
  if (/^(?:%|per)/.test(written)) return "%";
  if (/^(?:x|×|times)/.test(written)) return "x";
  if (!/^[A-Z]{3}$/.test(written)) return written.at(-1);
  const format = new Intl.NumberFormat("en", { style: "currency", currency: written, currencyDisplay: "narrowSymbol" });
  return format
    .formatToParts(0)
    .find(({ type }) => type === "currency")
    ?.value.at(-1);
}
