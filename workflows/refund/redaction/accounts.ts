// Payment cards, IBANs and US social security numbers.
import { isCreditCard, isIBAN, isLuhnNumber } from "./checks.js";
import { labelledCard, labelledIban, labelledOrder, labelledSsn, precedes } from "./labels.js";
import { beginnings, digitsOf, type Rule, re } from "./rule.js";

/** Between the groups of a number with a checksum, which may even be wrapped over two lines. */
const GAP = / ?[-.] ?|[ \r\n]{1,3}|[_/]/;

export const ibans: Rule = {
  kind: "iban",
  pattern: re("gi")`(?:(?<![\da-z])|(?<=iban))[a-z]{2} ?\d\d(?:${GAP}?[\da-z]){11,30}`,
  claim([text]) {
    if (digitsOf(text).length < 8) return false;
    return beginnings(text, /[\da-z]+/gi).find((iban) => isIBAN(iban.replace(/[^\da-z]/gi, "")));
  },
};

/** With a wrong checksum it is still someone's account, if it is labelled or printed as one. */
export const mistypedIbans: Rule = {
  kind: "iban",
  pattern: re("gi")`(?<![\da-z])[a-z]{2}\d\d
    (?:[\da-z]{11,30}|(?: [a-z]{4})?(?: (?=[a-z]{0,3}\d)[\da-z]{4}){2,7}(?: \d{1,3}(?![.,]\d))?)(?![\da-z])`,
  claim: (match) => labelledIban(match) || (match[0].split(" ").length > 4 && !labelledOrder(match)),
};

function isCardNumber(digits: string): boolean {
  // Shopify's ids have 13 digits, and one in ten passes the checksum. Only Visa has cards so short.
  if (digits.length < 14) return digits.length === 13 && digits.startsWith("4") && isLuhnNumber(digits);
  // validator knows no Maestro, Mir or RuPay, so any number from the banks' range counts.
  return digits.length <= 19 && (/^[2-6]/.test(digits) ? isLuhnNumber(digits) : isCreditCard(digits));
}

const startsAmount = precedes(/[.,]\d\d(?![\d/])/);

/** Unbroken, or grouped as cards are printed. The layout tells where the card ends and an expiry or amount begins. */
export const printedCards: Rule = {
  kind: "card",
  pattern: re("g")`(?<!\d|\+|\d\.)(?:
    \d{13,19}
    |\d{4}${GAP}\d{6}${GAP}\d{4,5}
    |\d{4}(?:${GAP}\d{4}){2}${GAP}(?:\d{4}(?:[ -]\d{3}(?![.,]?\d| ?[$£€]| [A-Z]{3}\b))?|\d{1,3})
  )(?!\d)`,
  claim(match) {
    const card = beginnings(match[0], /\d+/g).find((each) => isCardNumber(digitsOf(each)));
    if (card && labelledOrder(match)) return isCardDespiteLabel(card, match) && card;
    return /^\d{13}$/.test(match[0]) && startsAmount(match) ? false : card;
  },
};

const beforeFifthGroup = precedes(/ \d{4}(?!\d)/);

/** "Order 4242 4242 4242 4242" holds a card, whatever it is called; in "order 4001 4242 4242 4242 4242" it is later. */
function isCardDespiteLabel(card: string, match: RegExpExecArray): boolean {
  const digits = digitsOf(card);
  if (card !== digits) return !beforeFifthGroup(match);
  return (digits.length === 15 || digits.length === 16) && isCreditCard(digits);
}

/** Four groups of four are a card even with a digit wrong. Longer rows of them are parcel numbers. */
export const mistypedCards: Rule = {
  kind: "card",
  pattern: /(?<!\d[ .-]?)[2-6]\d{3}([ .-])\d{4}\1\d{4}\1\d{4}(?!\d|\1\d{4})/g,
  claim: (match) => !labelledOrder(match),
};

/** Grouped in any other way, or known only by its label. */
export const otherCards: Rule = {
  kind: "card",
  pattern: /(?<!\+|\d[ .-]?)\d(?:[ .-]?\d){11,22}(?!\d)/g,
  claim: (match) => labelledCard(match) || (/[ -]/.test(match[0]) && isCardNumber(digitsOf(match[0]))),
};

export const ssns: Rule = {
  kind: "ssn",
  pattern: /(?<![\d+]|\d[.-])\d{3}(?: ?[-./] ?| )?\d\d(?: ?[-./] ?| )?\d{4}(?![.-]?\d)/g,
  claim: (match) => labelledSsn(match) || isWrittenAsSsn(match),
};

function isWrittenAsSsn({ 0: number, input, index }: RegExpExecArray): boolean {
  // After a dialling code, the same groups are the end of a phone number.
  const endsPhone = /(?:\+\d{1,3}|\d\)) $/.test(input.slice(Math.max(0, index - 5), index));
  return /^\d{3}([ .-])\d\d\1\d{4}$/.test(number) && !endsPhone;
}
