import { currenciesSignedBy } from "./signs.js";

/** "Make it $60" asks for an amount and "not $60" rules it out. What "all but the $15 shipping" wants takes a person. */
export type Meaning = "asked" | "ruled-out" | "unclear";

/** A mark between digits belongs to a figure, and a dash after one may be a minus. */
const CLAUSE_BREAK =
  /[!?;)\n]|[.,](?!\d)|(?<=\p{L})\s[-–—]\s|\b(?:but|so|and(?= (?:be|say|refund|make|change|lower|issue|process)\b))\b/iu;
const WORD = /[\p{L}\d][\p{L}\d'-]*/gu;

const wordsOf = (list: string): Set<string> => new Set(list.split(/\s+/));

const REQUESTS = wordsOf(
  "refund pay give send offer credit issue process use approve approved return make do try amount",
);
/** Without "to" or "at", the figure after one of these is a difference, or something else. */
const CHANGES = wordsOf(`change set adjust update revise edit amend lower reduce decrease cut drop bring raise
  increase bump round cap limit keep leave up down`);
const FILLERS = wordsOf(`a about actually ahead an at back be better can correct could customer final fine for from full
  go happy her hey him how i i'd i'll i'm instead is it just kindly let let's lets max maybe me
  meant money most need needs new of ok okay on only order partial perhaps please pls prefer
  rather revised right say settle shall should stick suggest than that the them then think this
  to us we we'll what will with would yes you`);

/** These ask, whatever comes before them, unless that is someone else's wish or a condition. */
const IMPERATIVE = /\b(?:refund|make (?:it|that|this)|give (?:them|him|her))(?: (?:them|only|just))*\s*$/i;
const HEARSAY = /\b(?:want\w*|ask\w*|request\w*|demand\w*|said|says|if|unless|why|did|no)\b/i;

const SUMS =
  /\b(?:except|exclud\w*|(?:all|everything) but|without|minus|plus|add(?:ed|ing|itional)?|deduct\w*|subtract\w*|less|more|extra|off|each|apiece|per (?:item|unit|piece)|half|on top|too|as well|already)\b/i;
const OPERATORS = /[+×~<(]|(?<![-=])>|\d.*\s[-–—]\s/;
const DENIAL = /\b(?:(?<!why )not|never|cannot)\b|n't\b|\b(?:instead of|rather than)\s*$/i;
const DENIED_AFTER = /\b(?:is|are|was)(?: not|n't)\b/i;
const MAY_FOLLOW =
  /^\s*(?:$|[(]|:[\w+-]+:|\p{Extended_Pictographic}|[-–—]\s+\p{L}|(?:please|pls|plz|thanks?|thx|instead|only|back|not|rather|and|for|on|to|as|of (?:the )?\W?\d+|in (?:this case|total)|from|via|with|per|due|given|because|since|max|then|now|today|this time|refund|total|flat|ok|works|(?:is|seems|sounds|would be|should be) (?:fair|fine|enough|ok|okay|right|correct|better|good|reasonable|the right))\b)/iu;

/** An amount is asked for only in words that are known to ask. `hasSums` is about the whole text. */
export function meaningOf(before: string, after: string, hasSums: boolean): Meaning {
  const lead = before.replaceAll("’", "'").split(CLAUSE_BREAK).at(-1) ?? "";
  const [tail = ""] = after.replaceAll("’", "'").split(CLAUSE_BREAK);
  const isReplaced = /^\s*(?:[-=]>|→)/.test(tail) || (/\bfrom\s*$/i.test(lead) && /^\s*to\b/i.test(tail));
  if (isReplaced || DENIAL.test(lead)) return "ruled-out";
  const endsPlainly = MAY_FOLLOW.test(tail) && !SUMS.test(tail) && !DENIED_AFTER.test(tail);
  return endsPlainly && asks(lead, hasSums) ? "asked" : "unclear";
}

/** "Too much" complains of the present amount, and often comes before a new one. */
export function mentionsSums(text: string): boolean {
  return SUMS.test(text.replace(/^\W*too \w+/i, ""));
}

function asks(lead: string, hasSums: boolean): boolean {
  if (OPERATORS.test(lead)) return false;
  const words: string[] = lead.toLowerCase().replace("why not", "try").match(WORD) ?? [];
  const isKnown = (word: string): boolean =>
    REQUESTS.has(word) || CHANGES.has(word) || FILLERS.has(word) || isPartOfFigure(word);
  if (!words.every(isKnown)) return IMPERATIVE.test(lead) && !HEARSAY.test(lead) && !SUMS.test(lead);
  if (words.some((word) => CHANGES.has(word))) return /\b(?:to|at)\b/i.test(lead);
  if (words.some((word) => REQUESTS.has(word))) return true;
  // With no verb, "it is $15" only states something, and a figure alone may be part of a sum.
  return !words.includes("is") && !hasSums;
}

/** Of an id, or of an earlier amount. */
function isPartOfFigure(word: string): boolean {
  return /\d/.test(word) || currenciesSignedBy(word).length > 0;
}
