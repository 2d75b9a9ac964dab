import fc from "fast-check";
import { getCountries, getExampleNumber } from "libphonenumber-js/min";
import examples from "libphonenumber-js/mobile/examples";
import { describe, expect, test } from "vitest";
import { redact } from "../../workflows/refund/redaction/index.js";

const RUNS = { seed: 20240312, numRuns: 500 };

const oneOf = fc.constantFrom;
const between = (min, max) => fc.integer({ min, max });
const chars = (alphabet, minLength, maxLength = minLength) =>
  fc.string({ unit: oneOf(...alphabet), minLength, maxLength });
const digits = (min, max = min) => chars("0123456789", min, max);
const capitals = (length) => chars("ABCDEFGHIJKLMNOPQRSTUVWXYZ", length);
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(""));
const grouped = (text, sizes, gap) =>
  text
    .match(new RegExp(sizes.map((size) => `(.{0,${size}})`).join("")))
    .slice(1)
    .filter(Boolean)
    .join(gap);
const fullWidth = (text) => text.replace(/[!-~]/g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0));

/** As typed, and as it comes out of a word processor, a Japanese keyboard or a phone's contacts. */
const pasted = (values) =>
  fc
    .tuple(
      values,
      oneOf(
        (text) => text,
        (text) => text.replaceAll(" ", "\u00a0").replaceAll("-", "\u2011"),
        (text) => text.replaceAll(" ", "\u202f").replaceAll("-", "–"),
        (text) => fullWidth(text).replaceAll(" ", "\u3000"),
        (text) => `${text.slice(0, 2)}\u200b${text.slice(2)}`,
      ),
    )
    .map(([value, paste]) => paste(value));

function withCheckDigit(body) {
  const doubled = [...body].reverse().map((digit, index) => digit * (index % 2 ? 1 : 2));
  return body + ((10 - (doubled.reduce((sum, each) => sum + (each > 9 ? each - 9 : each), 0) % 10)) % 10);
}

const cards = oneOf(
  ["4", 16, [4, 4, 4, 4]],
  ["4", 19, [4, 4, 4, 4, 3]],
  ["53", 16, [4, 4, 4, 4]],
  ["2221", 16, [4, 4, 4, 4]],
  ["37", 15, [4, 6, 5]],
  ["34", 15, [4, 4, 4, 3]],
  ["36", 14, [4, 6, 4]],
  ["6759", 16, [4, 4, 4, 4]],
).chain(([prefix, length, sizes]) =>
  fc
    .tuple(digits(length - prefix.length - 1), oneOf("", " ", "-"))
    .map(([rest, gap]) => grouped(withCheckDigit(prefix + rest), sizes, gap)),
);

const ibans = fc
  .tuple(
    fc.oneof(
      joined("DE", digits(18)),
      joined("GB", capitals(4), digits(14)),
      joined("NL", capitals(4), digits(10)),
      joined("FR", digits(10), capitals(1), digits(12)),
      joined("BE", digits(12)),
      joined("NO", digits(11)),
      joined("MT", capitals(4), digits(5), capitals(7), digits(11)),
    ),
    oneOf("", " ", "-"),
    oneOf("toUpperCase", "toLowerCase"),
  )
  .map(([account, gap, toCase]) => {
    const [country, rest] = [account.slice(0, 2), account.slice(2)];
    const check = 98n - (BigInt(`${rest}${country}00`.replace(/[A-Z]/g, (char) => parseInt(char, 36))) % 97n);
    return grouped(country + String(check).padStart(2, "0") + rest, Array(9).fill(4), gap)[toCase]();
  });

const sampleNumbers = getCountries().map((country) => getExampleNumber(country, examples));
const phones = fc.oneof(
  fc.tuple(oneOf(...sampleNumbers), digits(3), oneOf(" ", "-", ".", "")).map(([number, end, gap]) =>
    number
      .formatInternational()
      .replaceAll(" ", gap)
      .replace(/\d{3}$/, end),
  ),
  joined("(", between(201, 989), ") ", between(200, 999), "-", digits(4)),
  oneOf(" ", "-", ".").chain((gap) => joined(between(201, 989), gap, between(200, 999), gap, digits(4))),
  oneOf(" ", "-", ".", "").chain((gap) => digits(8).map((rest) => grouped(`06${rest}`, [2, 2, 2, 2, 2], gap))),
  joined("07", digits(3), " ", digits(6)),
  joined("030", oneOf("/", " ", "-", " / "), between(1_000_000, 99_999_999)),
  joined("090-", digits(4), "-", digits(4)),
);

const word = chars("abcdefghijklmnopqrstuvwxyzéü0123456789", 1, 8);
const emails = joined(word, oneOf("", ".", "+", "_", "'"), word, "@", word, oneOf(".example", ".example.co.uk"));
const ssns = oneOf("-", " ", ".").chain((gap) => joined(digits(3), gap, digits(2), gap, digits(4)));
const hextet = between(0, 0xffff).map((value) => value.toString(16));
const ips = fc.oneof(
  fc.ipV4(),
  joined(
    "2001:",
    fc.array(hextet, { minLength: 7, maxLength: 7 }).map((all) => all.join(":")),
  ),
  joined(oneOf("2001:db8::", "fe80::", "2a02:1:2::3:"), hextet),
  joined("::ffff:", fc.ipV4()),
);

const PERSONAL = { email: emails, phone: phones, card: cards, iban: ibans, ssn: ssns, ip: ips };

const orderIds = fc.oneof(
  joined(oneOf("ORD-", "#", "#AB-", "#AB", "INV-2024-"), digits(4, 10)),
  joined(oneOf("order ", "Order ID: ", "order no. ", "order #", "purchase ", "/orders/"), digits(6, 14)),
  joined(digits(3), "-", digits(7), "-", digits(7)),
  joined(oneOf("ch_", "pi_", "re_"), chars("0123456789012345678901234567890123456789abcdefXYZ", 24)),
);
const amounts = fc
  .tuple(
    between(1, 2_000_000_000),
    oneOf(1, 100, 100_000),
    oneOf(["en-US", "USD"], ["de-DE", "EUR"], ["fr-FR", "EUR"], ["fr-FR", "JPY"], ["en-IN", "INR"], ["de-CH", "CHF"]),
    oneOf("symbol", "code"),
  )
  .map(([units, divisor, [locale, currency], currencyDisplay]) =>
    (units / divisor).toLocaleString(locale, { style: "currency", currency, currencyDisplay }),
  );
const dates = fc
  .tuple(
    fc.date({ min: new Date("1990-01-01"), max: new Date("2040-01-01"), noInvalidDate: true }),
    oneOf("en-US", "en-GB", "de-DE", "sv-SE", "nl-NL", "ja-JP", "hu-HU", "fi-FI", "iso"),
    oneOf("short", "medium"),
  )
  .map(([date, locale, style]) =>
    locale === "iso"
      ? date.toISOString()
      : date.toLocaleString(locale, { dateStyle: style, timeStyle: style, timeZone: "UTC" }),
  );
const versions = joined(oneOf("v", "version ", "Chrome/"), fc.ipV4());
const needed = fc.oneof(orderIds, amounts, dates, versions);

const surroundings = oneOf(
  ["", ""],
  ["It is ", "."],
  ["Use ", ", thanks"],
  ["(", ")"],
  ["*", "*"],
  ["_", "_"],
  ["Jane Sample\n", "\nLondon"],
  ["reject: see ", "!"],
  ["こちらは", "です"],
  ["ORD-1001 ", " $49.99"],
  ["order 1001 ", " 1.234,50 €"],
  ["2024-03-12 14:30 ", " 12/27"],
);

describe("personal data", () => {
  test.each(Object.entries(PERSONAL))("any %s is replaced, and nothing beside it", (kind, values) => {
    fc.assert(
      fc.property(pasted(values), surroundings, (value, [before, after]) => {
        expect(redact(before + value + after)).toBe(`${before}[${kind}]${after}`);
      }),
      RUNS,
    );
  });

  test("every country's national format is found after a label", () => {
    const national = sampleNumbers.map((number) => number.formatNational());
    const left = national.filter((number) => redact(`call me on ${number}.`) !== "call me on [phone].");
    expect(left.filter((number) => number.replace(/\D/g, "").length >= 7)).toEqual([]);
  });

  test.each([
    ["4242 4242 4242 4242 12/27 123", "[card] 12/27 123"],
    ["4242 4242 4242 4242 100 EUR", "[card] 100 EUR"],
    ["50 EUR 4242 4242 4242 4242", "50 EUR [card]"],
    ["4242424242424242exp12/27", "[card]exp12/27"],
    ["4242 4242\n4242 4242", "[card]"],
    ["4242.4242.4242.4242", "[card]"],
    ["42 42 42 42 42 42 42 42", "[card]"],
    ["4242 4242 4242 4242 5555 5555 5555 4444", "[card] [card]"],
    ["?q=paid+with+4242424242424242", "?q=paid+with+[card]"],
    ["VISA-4242-4242-4242-4242", "VISA-[card]"],
    ["4242 4242 4242 4241", "[card]"],
    ["my card is 4242424242424241 1499", "my card is [card] 1499"],
    ["refund order 4242424242424242", "refund order [card]"],
    ["order 4242 4242 4242 4242", "order [card]"],
    ["order 4006 5555 5555 5555 4444", "order 4006 [card]"],
    ["order 5555 5555 5555 4444 1499", "order [card] 1499"],
    ["orders 1001 and 078-05-1120", "orders 1001 and [ssn]"],
    ["9 429,75 € 078 05 1120", "9 429,75 € [ssn]"],
    ["078-05-1990 12/27", "[ssn] 12/27"],
    ["BE68 5390 0754 7034 100 EUR", "[iban] 100 EUR"],
    ["DE89 3704 0044 0532 0130 01 thanks", "[iban] thanks"],
    ["IBAN: DE89370400440532013001", "IBAN: [iban]"],
    ["SSN# 078051120", "SSN# [ssn]"],
    ["10.0.0.1:8080 and [2001:db8::1]:443", "[ip]:8080 and [[ip]]:443"],
    ["192.168.001.010", "[ip]"],
    ["36.106.174.11", "[ip]"],
    ["order 10.0.0.1", "order [ip]"],
    ["?to=jane%40example.com&n=1", "?to=[email]&n=1"],
    ["jane [at] example [dot] com", "[email]"],
    ["email: jane @ example.com", "email: [email]"],
    ["jane..doe@example.com", "[email]"],
    ["用户@例子.example", "[email]"],
    ["+1 (415) 555-0123 50 times", "[phone] 50 times"],
    ["+33 6 12 34 56 78 100 EUR", "[phone] 100 EUR"],
    ["06 12 34 56 78 EUR 50", "[phone] EUR 50"],
    ["06 12 34 56 78 2 times", "[phone] 2 times"],
    ["+49 (0) 30 1234-5678", "[phone]"],
    ["00447700900123", "[phone]"],
    ["0470 12.10.24", "[phone]"],
    ["٠٧٧٠٠ ٩٠٠١٢٣", "[phone]"],
    ["1-800-555-0199 ext. 12", "[phone]"],
    ["Phone: 555 0123 or 555 0124", "Phone: [phone] or [phone]"],
    ["phone #4155550123", "phone #[phone]"],
    ["4155550123 (mobile)", "[phone] (mobile)"],
    ["reach me after lunch at 4155550123", "reach me after lunch at [phone]"],
    ["about my order - 020 7946 0958", "about my order - [phone]"],
    ["about my order\n612 345 678", "about my order\n[phone]"],
  ])("%j becomes %j", (text, redacted) => {
    expect(redact(text)).toBe(redacted);
  });
});

describe("what a reviewer needs", () => {
  test("order ids, amounts, dates and versions stay, also in a sentence about a phone or a card", () => {
    const openings = oneOf("", "I called about ", "My card was charged: ", "The phone broke, see ");
    fc.assert(
      fc.property(joined(openings, pasted(needed), oneOf("", ".", " please")), (text) => {
        expect(redact(text)).toBe(text);
      }),
      { ...RUNS, numRuns: 2000 },
    );
  });

  test("a ticket that mixes both loses only its personal data", () => {
    const parts = fc.oneof(
      needed.map((value) => [value, value]),
      ...Object.entries(PERSONAL).map(([kind, values]) => values.map((value) => [value, `[${kind}]`])),
    );
    fc.assert(
      fc.property(fc.array(parts, { maxLength: 8 }), oneOf(", ", "\n", " and ", "; "), (ticket, gap) => {
        expect(redact(ticket.map(([typed]) => typed).join(gap))).toBe(ticket.map(([, left]) => left).join(gap));
      }),
      RUNS,
    );
  });

  test.each([
    "I see a duplicate charge and checkout returned error 500 for order ORD-1001",
    "3348917502",
    "call me about 3348917502",
    "3348917502 phone case",
    "order 4222222222222",
    "orders 100-200-3000, 100-200-3001 and 100-200-3002",
    "1001 1002 1003",
    "refund 150 000 000",
    "1.100.200.250 IDR",
    "+1 234 567 JPY",
    "1 234 567,89",
    "49.99 49.99 12.50",
    "500-1000",
    "01.03.2024-15.03.2024, 10.30-11.45",
    "errors 500 502 503",
    "error code 1234-5678-90 or 0x80070005",
    "10.0.19045.3803 and react@18.2.0",
    "550e8400-e29b-41d4-a716-446655440000",
    "parcel 9400 1000 0000 0000 0000 00",
    "card ending 4242",
    "I bought it @ shop.example",
    "Face::add",
  ])("%j stays", (text) => {
    expect(redact(text)).toBe(text);
  });
});

describe("Slack's text", () => {
  test.each([
    "approve",
    "*Approved*, thanks :+1::skin-tone-2::100:",
    "<@U012AB3CD> <#C012|name> <!subteam^S01> <!here> <!date^1392734382^{date}|18 Feb>",
    "<https://sample.slack.com/archives/C012/p1712345678901234?thread_ts=1712345678.123456>",
    "order <tel:3348917502|3348917502>",
  ])("%j stays", (text) => {
    expect(redact(text)).toBe(text);
  });

  test.each([
    ["reject: ask <mailto:a@b.example|a@b.example>", "reject: ask [email]"],
    ["<@U012AB3CD> <tel:+15555550123|555-0123>", "<@U012AB3CD> [phone]"],
    ["order <tel:4242424242424242|4242424242424242>", "order [phone]"],
    ["<http://203.0.113.7|203.0.113.7>", "<http://[ip]|[ip]>"],
    ["&lt;a@b.example&gt;", "&lt;[email]&gt;"],
  ])("%j becomes %j", (text, redacted) => {
    expect(redact(text)).toBe(redacted);
  });
});

describe("any text", () => {
  test("is not changed by a second redaction", () => {
    const scraps = oneOf(..." -.:/+()#@<>|%\u200b𠀀", "call ", "order ", "card ", " or ", "[phone]", "<tel:");
    const pieces = fc.array(fc.oneof(scraps, scraps, digits(1, 4), needed, ...Object.values(PERSONAL)));
    fc.assert(
      fc.property(pieces, between(1, 8), (all, times) => {
        const redacted = redact(all.join("").repeat(times));
        expect(redact(redacted)).toBe(redacted);
      }),
      RUNS,
    );
  });

  test("keeps only its plain words when numbers are chained so that each hides the next", () => {
    expect(redact(`reject: ask ${"+14155550123".repeat(3000)} first`)).toBe("reject: ask [redacted] first");
  });

  // At this length, a pattern that rereads the text from every position would take minutes.
  test.each(["1", "1 ", "1.", "1-", "a", "a1", "a.", "a@", ":", "(1)", "<tel:", "order ", "用"])(
    "is still searched after %j 200,000 times",
    (filler) => {
      expect(redact(`${filler.repeat(200_000)}\njane@example.com`).slice(-8)).toBe("\n[email]");
    },
  );
});
