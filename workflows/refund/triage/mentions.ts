import { orderKey } from "../orders/listing.js";

const STRIPE_ID = /\b(?:ch|py|pi)_\w{1,100}/g;
const WORD = /#?[\p{L}\d](?:[\p{L}\d_/.-]*[\p{L}\d])?/gu;
const AFTER_ORDER = /\borders?(?:[\s:#.*_`]+(?:id|no|nr|number|is|was))*[\s:#.*_`"“']*$/i;
const IN_A_LIST = /^\s*(?:,|&|and|or|, and|, or)\s*$/i;
const AFTER_SOMETHING_ELSE =
  /(?:\b(?:ticket|case|zendesk|freshdesk|intercom|error|tracking|sku)(?:[\s:#.]+(?:id|no|nr|number|code))*|\bnot|n['’]t|\p{Sc})[\s:*_`]*$/iu;
const BEFORE_A_TIME = /^\s(?:(?:business|working)\s)?(?:minute|hour|day|week|month|year)s\b/i;
const NOT_AN_ID = /^(?:\d+\.\d+|\d{1,4}[/.-]\d\d?[/.-]\d{1,4}|\d+(?:st|nd|rd|th|am|pm|x))$/i;

export interface Mentions {
  /** Called an order in so many words. */
  stated: string[];
  /** Shaped like an id, so worth looking up. */
  possible: string[];
  payments: string[];
}

export function paymentsIn(text: string): string[] {
  return [...new Set(text.match(STRIPE_ID))];
}

/** A bare number counts only where it is called an order, or follows one that it looks like. */
export function mentionsIn(text: string): Mentions {
  const [stated, possible] = [new Map<string, string>(), new Map<string, string>()];
  const rest = text.replace(STRIPE_ID, " ");
  let listEnd: number | undefined;
  let statedDigits: number | undefined;
  for (const { 0: word, index } of rest.matchAll(WORD)) {
    if (!/\d/.test(word) || word.length > 100 || NOT_AN_ID.test(word)) continue;
    const end = index + word.length;
    const before = rest.slice(Math.max(0, index - 30), index);
    const isBare = !/[#\p{L}]/u.test(word);
    if (AFTER_SOMETHING_ELSE.test(before) || (isBare && BEFORE_A_TIME.test(rest.slice(end, end + 30)))) continue;
    const isStated = AFTER_ORDER.test(before);
    const isListed = listEnd !== undefined && IN_A_LIST.test(rest.slice(listEnd, index));
    if (isStated) stated.set(orderKey(word), word);
    else if (isListed || !isBare || word.length === statedDigits) possible.set(orderKey(word), word);
    if (isStated) statedDigits = /^#?(\d{3,})$/.exec(word)?.[1]?.length;
    listEnd = isStated || isListed ? end : undefined;
  }
  return {
    stated: [...stated.values()],
    possible: [...possible].flatMap(([key, word]) => (stated.has(key) ? [] : word)),
    payments: paymentsIn(text),
  };
}
