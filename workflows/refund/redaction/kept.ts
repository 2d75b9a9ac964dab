// What a reviewer needs and could be taken for personal data: ids, versions, dates and amounts.
import { follows, ORDER, PERSONAL } from "./labels.js";
import { KINDS, type Rule, re } from "./rule.js";

function kept(pattern: RegExp, claim: Rule["claim"] = () => true): Rule {
  return { kind: "kept", pattern, claim };
}

/** The word in "[phone]" must not label the next number when a text is redacted again. */
export const placeholders = kept(new RegExp(`\\[(?:${KINDS.join("|")})\\]`, "g"));

const joinedToLabel = re("i")`^(?:${PERSONAL}|x|ext)[-_]?\d`;
const afterLabel = follows(re()`(?<![a-z])${PERSONAL} ?`);

/** Ids that are known by their shape alone. */
export const ids: readonly Rule[] = [
  kept(/<!date\^\d+/g),
  kept(/(?<![\da-z])[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?![\da-z])/gi),
  // Amazon's and eBay's orders.
  kept(/(?<!\d-?)(?:\d{3}-\d{7}-\d{7}|[12]\d-\d{5}-\d{5})(?!-?\d)/g),
  // ORD-1001, AB100234, ch_3Nk…, and tokens or hashes in which letters and digits take turns.
  kept(
    re("g")`(?<![\dA-Za-z])
      (?:(?:[A-Z]{1,8}[-_]?|[A-Za-z]{1,3}[-_])\d|[a-z]{2,5}_[A-Za-z]+\d|\d{0,12}[A-Za-z]+\d+[A-Za-z]+\d)
      [\dA-Za-z]*(?:-\d+)*`,
    ([id]) => !joinedToLabel.test(id),
  ),
];

const PRODUCT = /chrom(?:e|ium)|firefox|safari|edge?|opera|ios|android|windows|macos|sdk/;

export const versions = kept(
  re("gi")`\b(?:v|ver\.?|version|build|release|firmware|up(?:dat|grad)ed? to|${PRODUCT})(?: is| was)?[ :=/]{0,2}
    \d{1,5}(?:\.\d{1,6}){1,5}(?!\.?\d)`,
);

/** Not the area code of a phone number that happens to come next: "about my order - 020 7946 0958". */
const ID = /(?!0\d{1,4} \d\d|\d{3}\) ?\d)\d+(?:-\d+)*(?!\.?\d)/;

/** The ids in a list have one shape. A number of another shape is something else. */
function areAlike(list: string): boolean {
  return new Set(list.replace(/\d/g, "0").match(/0[0-]*/g)).size === 1;
}

/** Numbers that are known as ids by what introduces them. */
export const references: readonly Rule[] = [
  kept(re("gi")`(?=orders|invoices)${ORDER}${ID}(?:(?:,? and |, ?| or )#?${ID})+`, ([list]) => areAlike(list)),
  kept(re("gi")`${ORDER}${ID}`),
  kept(re("gi")`\b(?:error(?: code| message)?|sku|isbn|serial(?: number)?)[ :=#]{1,3}(?=\d{5}|\d+-)${ID}`),
  kept(re("g")`#${ID}`, (match) => !afterLabel(match)),
  kept(
    re("gi")`\b(?:(?<!tax |caller )id|ref(?:erence)?|code|ticket|case|transaction)
      (?: number| no\.?)?(?: is| was)?[ :=#-]{0,3}\d{5,}(?![ .-]?\d)`,
  ),
];

const DAY = /0?[1-9]|[12]\d|3[01]/;
const MONTH = /0?[1-9]|1[0-2]/;
const MONTH_NAME = re()`
  jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
  |sept?|oct|nov|dec|(?:septem|octo|novem|decem)ber`;
const YEAR = /19\d\d|20[0-4]\d/;
const CLOCK = /(?:[01]?\d|2[0-4])[:.][0-5]\d/;

export const datesAndCodes: readonly Rule[] = [
  kept(
    re("gi")`(?<![\d+]|\d[./])(?:
      ${YEAR}(?<gap>[ /-]|\. ?)${MONTH}\k<gap>${DAY}
      |${DAY}(?:[./-]|\. )${DAY}(?:[./-]|\. )${YEAR}
      |(?<!\d[ -]|\d [/-] )(?:${DAY} ${DAY} ${YEAR}|${YEAR}(?:0[1-9]|1[0-2])[0-3]\d|${YEAR}[/-]${YEAR})(?![ -]\d)
      |(?<!\d\)?[ -])${DAY}-${DAY}-\d\d(?!-\d)
      |(?<!\d\)? )${DAY}\.${DAY}\.\d\d
      |${DAY}/${DAY}/\d\d
      |${MONTH}/(?:${YEAR}|\d\d(?![ -]\d\d[ -]\d\d))
      |${CLOCK} ?- ?${CLOCK}
      |\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?(?: ?[+-]\d\d:?\d\d)?)?
    )(?![./]?\d)`,
  ),
  kept(re("gi")`\b${MONTH_NAME}\.? (?:${DAY},? )?${YEAR}(?![.-]?\d)`),
  kept(/\b(?:errors?|status|http)(?: codes?)?:? [1-5]\d\d(?:[ /][45]\d\d){0,5}(?![.-]?\d)/gi),
];

const CURRENCY = re()`
  [$¢£¥₩₪₫€₱₴₹₺₽円元]|(?<![A-Za-z])(?:
    ${new RegExp(Intl.supportedValuesOf("currency").join("|"))}
    |usd|eur|gbp|jpy|chf|cad|aud|inr|idr|huf|isk|kr|Ft|Rp|Rs|zł|Kč
    |(?:[Dd]ollar|[Ee]uro|[Pp]ound|[Cc]ent|[Pp]eso|[Rr]upee|[Ff]ranc|[Ff]orint)s?|[Yy]en|[Yy]uan|[Rr]upiah
  )(?![A-Za-z])`;
const WHOLE = re()`
  (?<!\+|\d )[1-9]\d{0,2}(?: \d{3}){1,4}(?! \d)|[1-9]\d{0,2}(?:[,.'’]\d{2,3}){0,4}[,.'’]\d{3}|[1-9]\d{0,11}|0`;
const NUMBER = re()`(?<!\d|\d[.,])${WHOLE}(?:[.,]\d{1,3})?(?![.,]?\d)`;

export const amounts: readonly Rule[] = [
  // In "06 12 34 56 78 EUR 50" the currency belongs to the 50; in "50 EUR 612 345 678" it does too.
  kept(
    re("g")`(?=\d)(?:${NUMBER} ?${CURRENCY}(?! ?\d)|(?<!\d[ -])(?!\d{9})${NUMBER} ?${CURRENCY}(?!\d))
      |${CURRENCY} ?${NUMBER}(?!-\d)`,
  ),
  // With no currency, a point cannot mark both thousands and decimals: 36.106.174.11 is an IP address.
  kept(
    re("g")`(?<!\d|\d[.,-])(?!\d+(?:\.\d+){2,}(?![,.]?\d))(?:${WHOLE}[.,]\d\d|[1-9]\d{0,2}(?:,\d{3}){1,4})(?![.,-]?\d)`,
  ),
];
