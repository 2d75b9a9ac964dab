// Payment cards, IBANs and US social security numbers.
import { isCreditCard, isIBAN, isLuhnNumber } from "./checks.js";
import { follows, labelledCard, labelledIban, labelledOrder, labelledSsn } from "./labels.js";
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

const SIGN = / ?[$£€]| [A-Z]{3}\b/;

/** Unbroken, or grouped as cards are printed. The layout tells where the card ends and an expiry or amount begins. */
const PRINTED = re()`(?<!\d)(?:
  (?<!\+)\d{13,14}|\d{15,19}
  |(?<!\d[.-])\d{4}${GAP}(?:
    \d{6}${GAP}\d{4,5}
    |\d{4}${GAP}\d{4}${GAP}(?:\d{4}(?:[ -]\d{3}(?![.,]?\d|${SIGN}(?! ?\d)))?|\d{1,3})
  )
)(?!\d)`;
const FROM_SECOND_GROUP = re()`(?<=^\d{4}\D{1,3})${PRINTED}`;
const afterNumber = follows(/\d /);

function cardAtStart(printed: string): string | undefined {
  return beginnings(printed, /\d+/g).find((each) => isCardNumber(digitsOf(each)));
}

export const printedCards: Rule = {
  kind: "card",
  pattern: re("g")`${PRINTED}`,
  claim(match) {
    const card = cardAtStart(match[0]);
    if (!card || !(labelledOrder(match) || afterNumber(match))) return card;
    // A major network's number is a card even if it is called an order. Shorter and longer ones are taken as ids.
    if (/^\d+$/.test(card)) return (!labelledOrder(match) || (/^\d{15,16}$/.test(card) && isCreditCard(card))) && card;
    // In "order 4006 5555 5555 5555 4444", the first four groups pass the checksum by chance.
    const later = FROM_SECOND_GROUP.exec(match.input.slice(match.index, match.index + 40));
    return digitsOf(cardAtStart(later?.[0] ?? "") ?? "").length < 16 && card;
  },
};

/** Four groups of four are a card even with a digit wrong. Longer rows of them are parcel numbers. */
export const mistypedCards: Rule = {
  kind: "card",
  pattern: /(?<!\d[ .-]?)[2-6]\d{3}([ .-])\d{4}\1\d{4}\1\d{4}(?!\d|\1\d{4})/g,
  claim: (match) => !labelledOrder(match),
};

/** Grouped in any other way, or known only by its label. */
export const otherCards: Rule = {
  kind: "card",
  pattern: /(?<!\+|\d[ .-]?)(?:\d{12,20}|\d(?:[ .-]?\d){11,22})(?!\d)/g,
  claim: (match) => labelledCard(match) || (/[ -]/.test(match[0]) && isCardNumber(digitsOf(match[0]))),
};

const afterDiallingCode = follows(/(?:\+\d{1,3}|\d\)) /);

export const ssns: Rule = {
  kind: "ssn",
  pattern: /(?<![\d+]|\d[.-])\d{3}(?: ?[-./] ?| )?\d\d(?: ?[-./] ?| )?\d{4}(?![.-]?\d)/g,
  claim: (match) => labelledSsn(match) || (/^\d{3}([ .-])\d\d\1\d{4}$/.test(match[0]) && !afterDiallingCode(match)),
};
