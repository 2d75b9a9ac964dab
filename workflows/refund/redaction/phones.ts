import { isPossiblePhoneNumber } from "./checks.js";
import { follows, labelledAmount, labelledOrder, labelledPhone, nearPhoning } from "./labels.js";
import { beginnings, digitsOf, type Rule, re } from "./rule.js";

/** Slack's own link around a number. An order id that it took for a phone number stays. */
export const phoneLinks: readonly Rule[] = [
  {
    kind: "kept",
    pattern: /<tel:[\d-]+\|[\d-]+>/gi,
    claim: (match) => labelledOrder(match) && isOrderLink(match[0]),
  },
  { kind: "phone", pattern: /<(?:tel|sms|callto):[^<>]*>/gi },
];

function isOrderLink(link: string): boolean {
  const [target = "", label = ""] = link.split("|").map(digitsOf);
  // The card rules do not see a link that is kept, so it must not have a card's length.
  return target === label && label.length !== 15 && label.length !== 16;
}

const GAP = / ?[-/] ?|\.| {1,2}/;
const EXTENSION = /(?:,? ?(?:x|ext\.?|extension) ?\d{1,6}(?!\d))?/;

/** Digits in groups, one of which may be in brackets: "+46 (0)8 928 571 38". */
const GROUPS = re()`(?:\((?:\+|0[ -])?\d{1,5}\)${GAP}?)?\d+(?:(?:${GAP}|${GAP}?\(\d{1,5}\)${GAP}?)\d+){0,14}`;

/** The 3-3-4 of North America and Russia, which is no date and no amount. */
export const americanPhones: Rule = {
  kind: "phone",
  pattern: re("gi")`(?<![\d+]|\d[.-]|\+\d{1,3} )(?:(?:\+|00)?1${GAP}?|8 (?=\())?
    (?:\(\d{3}\)${GAP}?\d{3}${GAP}?|\d{3}${GAP}[1-9]\d\d${GAP})\d{4}(?![.-]?\d)${EXTENSION}`,
};

export const internationalPhones: Rule = {
  kind: "phone",
  pattern: re("gi")`(?<!\d)(?:\+ ?|(?=\(\+|00[1-9]))${GROUPS}${EXTENSION}`,
  // The country's numbering plan tells where the number ends and whatever follows it begins.
  claim: ([text]) =>
    beginnings(text, /\S+/g).find((number) => {
      const digits = digitsOf(number.replace(/[a-z].*/i, "").replace("(0)", "")).replace(/^00/, "");
      return digits.length >= 7 && digits.length <= 15 && /\d$/.test(number) && isPossiblePhoneNumber(`+${digits}`);
    }),
};

const THOUSANDS = /^[1-9]\d{0,2}([ .])\d{3}(?:\1\d{3})*$/;
const afterPreposition = follows(/\b(?:at|on|is):? /);

/**
 * Nearly any 7 to 12 digits are a valid number in some country, and a ticket does not say which. So the grouping and
 * the words around a national number decide, not a numbering plan.
 */
export const nationalPhones: Rule = {
  kind: "phone",
  pattern: re("gi")`(?<!\d${GAP}?)\+?${GROUPS}${EXTENSION}`,
  claim(match) {
    // The 2 of "06 12 34 56 78 2 times" is a count.
    const text = match[0].replace(/(?<=\d\d) \d$/, "");
    return isPhone(text.replace(/,? ?[a-z].*/i, ""), match) && text;
  },
};

function isPhone(number: string, match: RegExpExecArray): boolean {
  const { length } = digitsOf(number);
  const groups = number.match(/\d+/g) ?? [];
  if (length < 7 || groups.some((group) => group.length > 15)) return false;
  if (labelledPhone(match) || (/[+(]/.test(number) && length >= 8)) return true;

  const hasTrunkPrefix = /^0[1-9]/.test(number) || (groups.length > 2 && number.startsWith("00"));
  if (groups.length === 1) {
    return (hasTrunkPrefix && (length === 10 || length === 11)) || (afterPreposition(match) && nearPhoning(match));
  }
  if (THOUSANDS.test(number)) return length === 9 && !labelledAmount(match);
  if (hasTrunkPrefix && length >= 9) return true;
  return length <= 13 && !labelledAmount(match) && (nearPhoning(match) || isGroupedAsPhone(number, groups, length));
}

function isGroupedAsPhone(number: string, groups: readonly string[], length: number): boolean {
  const isList = groups.every((group) => group.length === 4) || groups.every((group) => group.length === 1);
  const isVersionOrDecimal = /^\d+\.\d+$|\.\d(?:\.|$)|^\d\.\d+\.\d+$|^20\d\d[.-]/.test(number);
  if (isList || isVersionOrDecimal || groups.some((group) => group.length > 8)) return false;
  if (groups.length > 2) return length >= 8;
  // Two groups are as often a ZIP+4 code or a range of round amounts, so only "555-0123" and "98765 43210" count.
  return (length === 10 || /^\d{3}-\d{4}$/.test(number)) && !/^[1-9]\d*0\D+[1-9]\d*0$/.test(number);
}
