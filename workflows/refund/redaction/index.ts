import { ibans, mistypedCards, mistypedIbans, otherCards, printedCards, ssns } from "./accounts.js";
import { emails, ipv4, ipv6, mailLinks } from "./addresses.js";
import { fold } from "./fold.js";
import { amounts, datesAndCodes, ids, placeholders, references, versions } from "./kept.js";
import { americanPhones, internationalPhones, nationalPhones, phoneLinks } from "./phones.js";
import { findSpans, type Rule } from "./rule.js";

/** From the surest evidence to the weakest: each rule sees only what those above it left. */
const RULES: readonly Rule[] = [
  mailLinks,
  ...phoneLinks,
  placeholders,
  emails,
  ibans,
  mistypedIbans,
  ipv6,
  versions,
  ...ids,
  printedCards,
  mistypedCards,
  ...references,
  americanPhones,
  ...datesAndCodes,
  ...amounts,
  ipv4,
  ssns,
  internationalPhones,
  otherCards,
  nationalPhones,
];

const MAX_PASSES = 5;
const PLAIN_WORD = /^[\p{L}\p{M}*_'’.,:;!?-]+$/u;

/**
 * Replaces emails, phone numbers, card numbers, IBANs, US social security numbers and IP addresses with placeholders
 * such as "[email]". Everything else stays as typed. Redacting the result again changes nothing.
 */
export function redact(text: string): string {
  // Replacing one number can set free another that was glued to it, so passes repeat until nothing changes.
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = redactOnce(current);
    if (next === current) return current;
    current = next;
  }
  // A long chain of them would take a pass each. Plain words are all that is sure to be safe in such a text.
  return current.replace(/\S+/g, (word) => (PLAIN_WORD.test(word) ? word : "[redacted]"));
}

function redactOnce(typed: string): string {
  const { text, origins } = fold(typed);
  let redacted = "";
  let read: number | undefined = 0;
  for (const { kind, start, end } of findSpans(RULES, text)) {
    if (kind === "kept") continue;
    redacted += `${typed.slice(read, origins[start])}[${kind}]`;
    read = origins[end];
  }
  return redacted + typed.slice(read);
}
