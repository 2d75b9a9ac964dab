// The words around a number, which decide when its shape cannot: 4155552671 is a phone number or an order id.
import { re } from "./rule.js";

type Test = (match: RegExpExecArray) => boolean;

const PHONE = re()`
  (?:tele|cell)?phones?|ph|tel|tlf|t[eé]l[eé](?:phone|fon[eo]?|foon)(?:nummer)?|mob(?:ile?)?|m[oó]vil|cell?(?:ular)?
  |landline|fax|whatsapp|wa\.me/|sms|電話(?:番号)?|电话|手机`;
const PHONING = re()`
  call(?:s|ed|ing|back)?|ring|rang|dial(?:l?ed)?|text(?:s|ed)?|messages?|reach(?:ed|able)?|contact|answer(?:s|ing)?
  |(?:my|his|her|their|our|new|customer'?s?) number`;
const LINE = /home|work|office|desk|direct/;
const CARD = re()`
  (?:credit|debit|master)?cards?|cc|pan|visa|amex|maestro|discover|diners|jcb|unionpay
  |(?:kredit)?karte(?:nnummer)?|carte|tarjeta|cart[aã]o`;
const SSN = /ssn|ss|social(?: security)?|itin|tax ?id/;

/** What may stand between a label and its number: "phone no.: ", "call me back on ". */
const FILLER = re()`
  (?:[\s:=#.,*_"'\x60(-]|numbers?|num|no|nr|is|was|are|it'?s|me|us|him|her|them|you|back|at|on|to|via|my|this|は){0,12}`;

/** One earlier number in a list: "555 1234 or ". */
const ALTERNATIVE = /(?:[\d\0(][\d\0 ().-]{5,20}(?:,| or| and| \/) )?/;

/** Words that name personal data. What is joined to one ("tel-4155552671", "card #4242…") is not an id. */
export const PERSONAL = re()`${PHONE}|${CARD}|${SSN}|${LINE}|${PHONING}|me|number|iban|ip(?:v[46])?`;

export const ORDER = re()`
  (?:orders?|purchases?|invoices?|receipts?|tracking|bestell(?:ung|nummer)|commande|pedido|ordine)
  (?:[ _-]?(?:ids?|numbers?|num|no|nr|n[°º]|ref(?:erence)?|code))?\.?(?: (?:is|was|are))?
  (?::\r?\n)?[ :=#*_"'\x60/(-]{0,6}`;

/** Tests the text that ends where a match starts. */
export function follows(pattern: RegExp): Test {
  const before = re("iy")`(?<=${pattern})`;
  return ({ input, index }) => {
    before.lastIndex = index;
    return before.test(input);
  };
}

/** Tests the text that starts where a match ends. */
function precedes(pattern: RegExp): Test {
  const after = re("iy")`${pattern}`;
  return (match) => {
    after.lastIndex = match.index + match[0].length;
    return after.test(match.input);
  };
}

function labelled(label: RegExp): Test {
  return follows(re()`(?<![a-z])${label}${FILLER}${ALTERNATIVE}`);
}

export const labelledOrder = follows(ORDER);
export const labelledCard = labelled(CARD);
export const labelledSsn = labelled(SSN);
export const labelledIban = labelled(/iban|account/);
export const labelledEmail = labelled(/e-?mail(?: address)?/);
export const labelledAmount = labelled(/(?:refund(?:ed)?|amount|total|paid|pay|charged?|costs?|price)(?: of| for)?/);

const phoneBefore = labelled(re()`${PHONE}|${PHONING}|(?:${LINE}|[tmp]):`);
const phoneAfter = precedes(re()`[ (-]{1,2}(?:${PHONE}|${LINE})(?! ?[a-z])| is my (?:${PHONE}|number)`);

export function labelledPhone(match: RegExpExecArray): boolean {
  return phoneBefore(match) || phoneAfter(match);
}

/** Weaker than a label: the sentence spoke of phoning a few words ago. */
export const nearPhoning = follows(re()`\b(?:${PHONE}|${PHONING})\b[^\d\0.!?\n]{0,40}`);
