import { type Meaning, meaningOf, mentionsSums } from "./meaning.js";
import { currenciesSignedBy } from "./signs.js";

/** Digits with whatever joins them into one thing, so that a date, a time or a range is met whole. */
const FIGURES = /(?:(?<![\p{L}\d.])\.)?\d+(?:[.,'’:/–-]\d+|[ \u00a0\u202f]\d{3}(?!\d))*/gu;
const SIGN_BEFORE = /(?<![\p{L}\d])[-−]?(\p{L}{0,3}\p{Sc}|\p{L}{1,3})(?:(?<=\p{L})\.)?\s?[-−]?$/u;
const SIGN_AFTER = /^(?:[.,]-)?\s?(\p{L}{0,2}\p{Sc}|\p{L}+)(?![\p{L}\d])/u;
const SCALE_AFTER = /^(?:\p{L}+|\s(?:k|hundred|thousand|grand|million|cents?|pence)\b)/iu;
const CENTS_AFTER = /^\s?(?:cents?\b|pence\b|¢)/i;

// Codes and signs that are also everyday words or units count only for an order in that currency.
const EVERYDAY = /^(?:all|amd|bam|bob|cad|cop|cup|fr|ft|gel|mad|mop|pen|php|r|rm|ron|rub|sos|std|tl|top|try)$/i;

const NAMES_SOMETHING_ELSE =
  /\b(?:order|invoice|ticket|case|error|code|status|http|version|section|clause|policy|item|sku|size|quantity|date|dated|on|since|until)(?:[\s:#.]+(?:id|no|number|is|was|to|should|be))*[\s:#.]*$/i;
const LEADS_TO_AMOUNT =
  /(?:\b(?:refund|pay|give|send|offer|credit|approve|return|make|do|try|amount|total)(?:\s(?:it|that|this|them|him|her|back|is|of|for))*|\b(?:to|be|only|just|not|or|say|about|most|max|with|instead of|rather than|(?:cap|keep|leave) it at))[:=]?\s*$/i;
const ENDS_AMOUNT =
  /^(?:\s*(?:$|[\n.,;:!?)])|\s+(?:[-–—]\s|(?:instead|please|pls|plz|thx|only|back|not|rather|and|or|but|for|on|to|as|of(?: the)? \$?\d+|because|since|max|is|then|now|total|in total|plus|thanks)\b))/i;
const COUNTS_SOMETHING =
  /^\s*(?:(?:to|or|and)\s\d+\s?)?(?:%|[ap]\.?m\b|(?:(?:business|working|calendar|more)\s)?(?:percent|per cent|second|minute|min|hour|hr|day|week|month|year|time|item|unit|piece|star|word|sentence|line|kg|lb|cm|inch|inche|km|mile|gb)s?\b)/i;

const CONTEXT = 40;
const CLAUSE = 120;

interface FoundAmount {
  text: string;
  meaning: Meaning;
}

/**
 * What in a sentence is meant as an amount. Each `text` is for `parseAmount`, which may still refuse it: an amount
 * that is negative or in another currency is found, so that its writer can be told rather than ignored.
 */
export function findAmounts(text: string, currency: string): FoundAmount[] {
  const found: FoundAmount[] = [];
  const hasSums = mentionsSums(text);
  let taken = 0;
  for (const { 0: figure, index } of text.matchAll(FIGURES)) {
    const end = index + figure.length;
    const before = text.slice(Math.max(taken, index - CONTEXT), index);
    const after = text.slice(end, end + CONTEXT);
    const around = signedAmount(before, after, currency.toUpperCase()) ?? bareAmount(before, figure, after);
    if (!around) continue;
    const start = index - around.prefix.length;
    taken = end + around.suffix.length;
    const [lead, rest] = [text.slice(Math.max(0, start - CLAUSE), start), text.slice(taken, taken + CLAUSE)];
    const meaning = meaningOf(withoutEmphasis(lead), withoutEmphasis(rest), hasSums);
    found.push({ text: text.slice(start, taken), meaning });
  }
  return found;
}

/** The text on either side of a figure that belongs to the amount. */
interface Affixes {
  prefix: string;
  suffix: string;
}

function signedAmount(before: string, after: string, currency: string): Affixes | undefined {
  const signed = (match: RegExpExecArray | null): string => {
    const [whole = "", sign = ""] = match ?? [];
    const codes = currenciesSignedBy(sign);
    return /\p{Sc}/u.test(sign) || (EVERYDAY.test(sign) ? codes.includes(currency) : codes.length > 0) ? whole : "";
  };
  // "USD-1001" is an id.
  const prefix = /\p{L}-$/u.test(before) ? "" : signed(SIGN_BEFORE.exec(before));
  // In "order 1001 $60" the sign belongs to the next figure.
  const signAfter = SIGN_AFTER.exec(after);
  const startsNext = signAfter && /^\s?\d/.test(after.slice(signAfter[0].length)) && /^\s/.test(after);
  const suffix = startsNext ? "" : signed(signAfter) || (CENTS_AFTER.exec(after)?.[0] ?? "");
  // "$5k" is kept whole, to be refused rather than read as $5.
  if (prefix) return { prefix, suffix: suffix || (SCALE_AFTER.exec(after)?.[0] ?? "") };
  return suffix && !isGlued(before) ? { prefix: minusOf(before), suffix } : undefined;
}

function bareAmount(before: string, figure: string, after: string): Affixes | undefined {
  const isDateOrRange = /[:/–-]|[.,]\d{1,2}[.,]\d{1,2}(?!\d)|\.\d{1,2}\.\d{4}/.test(figure);
  if (isDateOrRange || isGlued(before) || /^(?:[\p{L}/@]|[_-][\p{L}\d])/u.test(after)) return undefined;
  const prefix = minusOf(before);
  const lead = withoutEmphasis(before.slice(0, before.length - prefix.length));
  const rest = withoutEmphasis(after);
  if (NAMES_SOMETHING_ELSE.test(lead) || COUNTS_SOMETHING.test(rest)) return undefined;
  const opensSentence = /^\s*(?:(?:no|ok|okay|yes)[\s,]+)?$/i.test(lead) && !/^[.):]\s+\S/.test(rest);
  const standsAsAmount = (opensSentence || LEADS_TO_AMOUNT.test(lead)) && ENDS_AMOUNT.test(rest);
  const hasCents = /[.,]\d\d$/.test(figure) && !/\bat\s$/i.test(lead);
  const startsRange = /\bfrom\s$/i.test(lead) && /^\sto\s/i.test(rest);
  return standsAsAmount || hasCents || startsRange ? { prefix, suffix: "" } : undefined;
}

/** Whether the figure is the tail of an id, such as ORD-1001, #1001 or ch_3. */
function isGlued(before: string): boolean {
  return /(?:[\p{L}#@/]|[\p{L}\d][_-])$/u.test(before);
}

function minusOf(before: string): string {
  return /[-−]$/.exec(before)?.[0] ?? "";
}

function withoutEmphasis(text: string): string {
  return text.replace(/[*_`"“”]/g, "");
}
