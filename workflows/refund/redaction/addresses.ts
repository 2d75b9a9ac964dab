// Email and IP addresses.
import { isFQDN, isIP } from "./checks.js";
import { labelledEmail } from "./labels.js";
import { type Rule, re } from "./rule.js";

/** Slack's own link around an address. Its label goes too, as it repeats the address. */
export const mailLinks: Rule = { kind: "email", pattern: /<mailto:[^<>]*>/gi };

// Scripts that put spaces between words are kept apart from those that do not, so that "宛先はjane@…" keeps its words.
const LETTER = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d]/u;
const MAILBOX = re("u")`${LETTER}|[._%+'’-]`;
const AT = / ?@ ?| ?[[(]at[\])] ?/;
const DOT = /\.| ?[[(]dot[\])] ?/;
const DOTS = re("g")`${DOT}`;

export const emails: Rule = {
  kind: "email",
  pattern: re("gu")`
    (?:(?<!${MAILBOX})${MAILBOX}+|(?<!\p{Lo})\p{Lo}+|"[^"\n\0]{1,64}")(?<at>${AT})
    (?<domain>(?:[\p{L}\p{M}\d_-]{1,63}${DOT}){1,8}(?:xn--[a-z\d-]{2,59}|(?:(?!\d)${LETTER}){2,63}|\p{Lo}{2,63}))
    (?![A-Za-z]|-\d{3})`,
  // Only the domain is validated: "jane..doe@example.com" is a typo, and as personal as the address meant.
  claim(match) {
    const { at = "", domain = "" } = match.groups ?? {};
    const isPreposition = / @|@ /.test(at) && !labelledEmail(match);
    if (isPreposition || !isFQDN(domain.replace(DOTS, "."), { allow_underscores: true })) return false;
    return match[0].replace(/^[._'’-]+/, "");
  },
};

const IPV4 = /\d{1,3}(?:\.\d{1,3}){3}/;

export const ipv6: Rule = {
  kind: "ip",
  pattern: re("gi")`
    (?<![\da-z])(?:[\da-f]{1,4}|(?=::))(?:::?[\da-f]{1,4}(?![\da-z]|\.\d{1,3}\.)){0,7}(?:::?${IPV4}|::)(?![\da-z])
    |(?<![\da-z])(?:[\da-f]{1,4}|(?=::))(?:::?[\da-f]{1,4}){1,7}(?![\da-z])`,
  claim([address]) {
    // Slack's emoji (":+1::100:") and names in code ("Face::add") hold short addresses that are valid.
    const isLikely = /^(?:[23f]\w{3})?::|\w:+\w+:+\w/i.test(address) && /\d/.test(address);
    return isLikely && isIP(address, 6);
  },
};

export const ipv4: Rule = {
  kind: "ip",
  pattern: re("g")`(?<!\d\.?)${IPV4}(?!\.?\d)`,
  // Routers pad with zeros: 192.168.001.010.
  claim: ([address]) => isIP(address.replace(/\.0+(?=\d)/g, "."), 4),
};
