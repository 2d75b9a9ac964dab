import { currenciesSignedBy } from "./signs.js";

/** "Make it $60" asks for an amount and "not $60" rules it out. What "all but the $15 shipping" wants takes a person. */
export type Meaning = "asked" | "ruled-out" | "unclear";

/** A mark between digits belongs to a figure, and a dash after one may be a minus. */
const CLAUSE_BREAK =
  /[!?;()\n]|[.,](?!\d)|(?<=\p{L})\s[-–—]\s|\b(?:but|so|and(?= (?:be|say|refund|make|change|lower)\b))\b/iu;

const WORD = /[\p{L}\d][\p{L}\d'-]*/gu;

const wordsOf = (list: string): Set<string> => new Set(list.split(/\s+/));

const REQUESTS = wordsOf("refund pay give send offer credit approve return make do try amount");
/** Without "to" or "at", the figure after one of these is a difference. */
const CHANGES = wordsOf(`change set adjust update revise edit correct amend lower reduce decrease cut drop bring raise
  increase bump round cap limit`);
const FILLERS =
  wordsOf(`a about actually an at back be better can could customer down fine for from go her him how i i'd
  instead it just keep leave let let's lets max maybe me money most needs new no of ok okay on only order partial perhaps
  please pls rather say settle shall should stick suggest than that the them then think this to total us we what with
  would yes you`);

const SUMS =
  /\b(?:except|exclud\w*|(?:all|everything) but|without|minus|plus|add\w*|deduct\w*|subtract\w*|less|more|extra|off|each|apiece|per|half|on top)\b/i;
const SIGNS = /[+×~<]|(?<![-=])>|\d.*\s[-–—]\s/;
const DENIAL = /\b(?:(?<!why )not|never|cannot)\b|n't\b|\b(?:instead of|rather than)\s*$/i;
const MAY_FOLLOW =
  /^\s*(?:$|:\w+:|[-–—]\s+\p{L}|(?:please|pls|plz|thanks?|thx|instead|only|back|not|rather|and|for|on|to|as|of|from|because|since|max|then|now|total|in total|works|(?:is|seems|sounds|would be|should be) (?:fair|fine|enough|ok|okay|right|correct|better|good|reasonable))\b)/iu;

/** An amount is asked for only in words that are known to ask. `hasSums` is about the whole text. */
export function meaningOf(before: string, after: string, hasSums: boolean): Meaning {
  const lead = before.replaceAll("’", "'").split(CLAUSE_BREAK).at(-1) ?? "";
  const [tail = ""] = after.split(CLAUSE_BREAK);
  const isReplaced = /^\s*(?:[-=]>|→)/.test(tail) || (/\bfrom\s*$/i.test(lead) && /^\s*to\b/i.test(tail));
  if (isReplaced || DENIAL.test(lead)) return "ruled-out";

  const words = lead.toLowerCase().replace("why not", "try").match(WORD) ?? [];
  const has = (known: Set<string>): boolean => words.some((word) => known.has(word));
  const isKnown = words.every(
    (word) => REQUESTS.has(word) || CHANGES.has(word) || FILLERS.has(word) || isPartOfFigure(word),
  );
  const isAimed = has(CHANGES) ? /\b(?:to|at)\b/i.test(lead) : has(REQUESTS) || !hasSums;
  const isPlain = MAY_FOLLOW.test(tail) && !mentionsSums(tail);
  return isKnown && isAimed && !SIGNS.test(lead) && isPlain ? "asked" : "unclear";
}

/** Of an id, or of an earlier amount. */
function isPartOfFigure(word: string): boolean {
  return /\d/.test(word) || currenciesSignedBy(word).length > 0;
}

export function mentionsSums(text: string): boolean {
  return SUMS.test(text);
}
