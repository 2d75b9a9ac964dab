import { orderKey } from "../orders/listing.js";

const STRIPE_ID = /\b(?:ch|py|pi)_\w{1,100}/g;
const WORD = /#?[\p{L}\d](?:[\p{L}\d_/.-]*[\p{L}\d])?/gu;
const AFTER_ORDER = /\borders?(?:[\s:#.*_`]+(?:id|no|nr|number|is|was))*[\s:#.*_`"“']*$/i;
const IN_A_LIST = /^\s*(?:,|&|and|or|, and|, or)\s*$/i;
const AFTER_TICKET = /\b(?:ticket|zendesk|freshdesk|intercom|tracking)(?:[ :#.]+(?:id|no|nr|number))*[ :.]*$/i;
const BEFORE_A_TIME = /^\s(?:(?:business|working)\s)?(?:minute|hour|day|week|month|year)s\b/i;
const AFTER_SIGN_OR_ERROR = /(?:\p{Sc}|\berror)\s*$/iu;
const YEAR = /^20[1-4]\d$/;
const NOT_AN_ID = /^(?:\d+\.\d+|\d{1,4}[/.-]\d\d?[/.-]\d{1,4}|\d+(?:st|nd|rd|th|am|pm|x))$/i;

export interface Mentions {
  /** Called an order in so many words. */
  stated: string[];
  /** Shaped like an id, so worth looking up. */
  possible: string[];
  payments: string[];
}

function paymentsIn(text: string): string[] {
  return [...new Set(text.match(STRIPE_ID))];
}

/** A bare number counts only where it is called an order, or is like one that is: "error 500" never finds order 500. */
export function mentionsIn(text: string): Mentions {
  const [stated, possible] = [new Map<string, string>(), new Map<string, string>()];
  const rest = text.replace(STRIPE_ID, " ");
  let listEnd: number | undefined;
  let statedDigits: number | undefined;
  for (const { 0: word, index } of rest.matchAll(WORD)) {
    if (!/\d/.test(word) || word.length > 100 || NOT_AN_ID.test(word)) continue;
    const end = index + word.length;
    const before = rest.slice(Math.max(0, index - 30), index);
    if (/^#?\d+$/.test(word) && (AFTER_TICKET.test(before) || BEFORE_A_TIME.test(rest.slice(end, end + 30)))) continue;
    const isStated = AFTER_ORDER.test(before);
    const isAlike = word.length === statedDigits && !YEAR.test(word) && !AFTER_SIGN_OR_ERROR.test(before);
    const isListed = listEnd !== undefined && IN_A_LIST.test(rest.slice(listEnd, index));
    if (isStated) stated.set(orderKey(word), word);
    else if (isListed || isAlike || /[#\p{L}]/u.test(word)) possible.set(orderKey(word), word);
    if (isStated) statedDigits = /^#?(\d{3,})$/.exec(word)?.[1]?.length;
    listEnd = isStated || isListed ? end : undefined;
  }
  return {
    stated: [...stated.values()],
    possible: [...possible].flatMap(([key, word]) => (stated.has(key) ? [] : word)),
    payments: paymentsIn(text),
  };
}

/** An answer can be nothing but the id, whatever its shape. */
export function mentionsInAnswer(answer: string): Mentions {
  if (/^not\s+\S+$/i.test(answer)) return { stated: [], possible: [answer], payments: [] };
  const mentions = mentionsIn(answer);
  if (mentions.payments.length > 0 || mentions.stated.length > 0) return mentions;
  const numbers = [...answer.matchAll(/\d+/g)].flatMap(({ 0: number, index }) =>
    BEFORE_A_TIME.test(answer.slice(index + number.length)) ? [] : number,
  );
  return {
    ...mentions,
    possible: [...new Set([answer, ...(mentions.possible.length > 0 ? mentions.possible : numbers)])],
  };
}
