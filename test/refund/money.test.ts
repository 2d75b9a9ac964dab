import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  findAmounts,
  formatAmount,
  isCurrency,
  isPayable,
  majorUnits,
  parseAmount,
} from "../../workflows/refund/money/index.js";

const seeded = { seed: 5, numRuns: 300 };

describe("parseAmount", () => {
  test.each([
    ["19.99", "USD", 1999],
    ["$19.99", "usd", 1999],
    ["$.50", "USD", 50],
    ["USD 60", "USD", 6000],
    ["US$60.5", "USD", 6050],
    ["USD$ 60", "USD", 6000],
    ["60 dollars", "CAD", 6000],
    ["$1,234", "USD", 123400],
    ["1,234,567.80", "USD", 123456780],
    ["1.234,50 €", "EUR", 123450],
    ["1 234,50", "EUR", 123450],
    ["1\u202f234,50\u00a0€", "EUR", 123450],
    ["45,- €", "EUR", 4500],
    ["1'234.50", "CHF", 123450],
    ["Fr. 1’234.–", "CHF", 123400],
    ["Rs.500", "INR", 50000],
    ["₹1,23,456.50", "INR", 12345650],
    ["R$ 1.500", "BRL", 150000],
    ["¥5,000", "JPY", 5000],
    ["５００円", "JPY", 500],
    ["500.00", "JPY", 500],
    ["1.230", "KWD", 1230],
    ["12,5", "KWD", 12500],
    ["15 990 Ft", "HUF", 1599000],
    ["10.50", "HUF", 1050],
    ["5.000 kr.", "ISK", 500000],
    ["5", "UGX", 500],
    ["0", "USD", 0],
  ])("reads %s in %s as %i", (text, currency, minor) => {
    expect(parseAmount(text, currency)).toBe(minor);
  });

  test.each([
    ["5.5", "JPY", "too_many_decimals"],
    ["1.234", "KWD", "too_many_decimals"],
    ["5.50", "ISK", "too_many_decimals"],
    ["5.50", "UGX", "too_many_decimals"],
    ["0.005", "USD", "too_many_decimals"],
    ["1,230", "KWD", "ambiguous_amount"],
    ["1,234", "EUR", "ambiguous_amount"],
    ["19.999", "USD", "ambiguous_amount"],
    ["5.000", "JPY", "ambiguous_amount"],
    ["-5", "USD", "negative_amount"],
    ["$-.50", "USD", "negative_amount"],
    ["−5 €", "EUR", "negative_amount"],
    ["(5.00)", "USD", "negative_amount"],
    ["5.00-", "USD", "negative_amount"],
    ["€5", "USD", "wrong_currency"],
    ["$5", "EUR", "wrong_currency"],
    ["$5 CAD", "USD", "wrong_currency"],
    ["90071992547409.92", "USD", "amount_too_large"],
    ["5", "XYZ", "unknown_currency"],
    ...[
      "",
      "five",
      "$5k",
      "1e3",
      "5²",
      "50%",
      "12 50",
      "1,23,4",
      "1.2.3",
      "1,234 567",
      "5 or 6",
      "by $10",
      "$10 less",
      "$ .  5",
    ].map((text) => [text, "USD", "invalid_amount"]),
  ])("refuses %j in %s: %s", (text, currency, code) => {
    expect(() => parseAmount(text, currency)).toThrow(expect.objectContaining({ name: "CountersignError", code }));
  });

  test("reads back whatever formatAmount writes", () => {
    const currencies = fc.constantFrom("USD", "EUR", "JPY", "KWD", "HUF", "ISK", "UGX", "IDR", "CLP");
    const amounts = fc.oneof(fc.nat(99_999), fc.maxSafeNat());
    fc.assert(
      fc.property(amounts, currencies, (any, currency) => {
        const minor = isPayable(any, currency) ? any : any - (any % 100);
        expect(parseAmount(formatAmount(minor, currency), currency)).toBe(minor);
      }),
      seeded,
    );
  });

  test("reads euros as each country writes them", () => {
    const locales = fc.constantFrom("en-IE", "de-DE", "de-AT", "de-CH", "fr-FR", "nl-NL", "es-ES", "en-IN", "fi-FI");
    fc.assert(
      fc.property(fc.nat(), locales, (cents, locale) => {
        const text = (cents / 100).toLocaleString(locale, { style: "currency", currency: "EUR" });
        expect(parseAmount(text, "EUR")).toBe(cents);
      }),
      seeded,
    );
  });
});

describe("findAmounts", () => {
  test.each([
    ["60", ["60"]],
    ["*60*", ["60"]],
    ["60 please", ["60"]],
    ["make it $60", ["$60"]],
    ["Make it 60.", ["60"]],
    ["refund 45,50 instead", ["45,50"]],
    ["lower it to 1.234,50 € please", ["1.234,50 €"]],
    ["refund 1 234,50", ["1 234,50"]],
    ["I think 19.99 is fair", ["19.99"]],
    ["give them 60 dollars for order 1001", ["60 dollars"]],
    ["order 1001 $60", ["$60"]],
    ["USD 60 after 30 days", ["USD 60"]],
    ["$60 USD", ["$60 USD"]],
    ["refund 60, not 100", ["60", "100"]],
    ["from $100 to $60", ["$100", "$60"]],
    ["from 100 to 60", ["100", "60"]],
    ["refund 60 on order 1001", ["60"]],
    ["reduce it by $10", ["$10"]],
    ["give them $10 less", ["$10"]],
    ["refund -5", ["-5"]],
    ["make it -$5", ["-$5"]],
    ["make it 60 EUR", ["60 EUR"]],
    ["make it $5k", ["$5k"]],
    ["make it 50 cents", ["50 cents"]],
  ])("finds the amounts in %j", (text, amounts) => {
    expect(findAmounts(text, "USD").map((found) => found.text)).toEqual(amounts);
  });

  test.each([
    "check ORD-1001 and #1002",
    "wrong order, it is order 1002",
    "change the order to 1002",
    "use ch_3POs12 instead",
    "mention error 500",
    "it was a 500 error",
    "it was placed on 2024-03-21",
    "it shipped 21.03.2024 at 10:30",
    "it arrived on 21.03",
    "from 3/21 to 3/25",
    "say 5 to 10 working days",
    "extend to 30 days",
    "refund 50%",
    "refund 12.50 percent",
    "refund 2 items",
    "refund only 1 of them",
    "list all 3 charges",
    "they called at 10.30",
    "see the ticket from 2024",
    "see section 4.10",
    "1. be more polite",
  ])("finds none in %j", (text) => {
    expect(findAmounts(text, "USD")).toEqual([]);
  });

  const meanings = (text) => findAmounts(text, "USD").map(({ meaning }) => meaning);

  test.each([
    "60 thx",
    "$60?",
    "make it 60 pls",
    "Too high, make it $60",
    "too much - $60",
    "It was used, so refund only *$60* :pray:",
    "Please change the refund amount to 60.00 USD.",
    "Let’s do a partial refund of $60 for the broken lamp",
    "I think $60 is fair",
    "amount: 60",
    "cap it at $60 and be more polite",
    "try $60",
    "refund $85, everything except shipping",
  ])("%j asks for its amount", (text) => {
    expect(meanings(text)).toEqual(["asked"]);
  });

  test.each(["lower it from 100 USD to 60 USD", "not $100 but $60", "Instead of $100 refund $60", "$100 -> $60"])(
    "%j replaces one amount by another",
    (text) => expect(meanings(text)).toEqual(["ruled-out", "asked"]),
  );

  test.each([
    "refund everything except the $15 shipping",
    "everything except shipping, $15",
    "all but $15",
    "refund everything but $15",
    "the full amount and $8 for shipping",
    "minus the $15 restocking fee",
    "deduct $15",
    "reduce it by $10",
    "reduce it $10",
    "give them $10 less",
    "$15 for shipping comes off",
    "$100 - $15",
    "plus the $8 shipping",
    "+$10",
    "$20 too much",
    "$20 is too much",
    "3 items at $20 each",
    "half of $120",
    "why $120?",
    "approve if under $150",
    "the customer wants a refund of $150",
    "we can’t do $60",
    "~$60~",
    "$60 CAD",
    "purchased 12.03",
    "> 100.00 USD\nIs that right?",
  ])("%j asks for none", (text) => {
    expect(meanings(text).at(-1)).toMatch(/unclear|ruled-out/);
  });

  test("takes an everyday word for a currency only on an order in it", () => {
    expect(findAmounts("it is 30 ft long", "USD")).toEqual([]);
    expect(findAmounts("legyen 3000 Ft", "HUF")).toEqual([{ text: "3000 Ft", meaning: "unclear" }]);
  });

  test("finds a formatted amount whole among other numbers", () => {
    fc.assert(
      fc.property(fc.nat(), fc.constantFrom("USD", "JPY", "KWD", "ISK", "TRY"), (units, currency) => {
        const text = formatAmount(units * 100, currency);
        expect(findAmounts(`For ORD-7 (error 500) ${text}, within 14 days`, currency)).toEqual([
          { text, meaning: "asked" },
        ]);
      }),
      seeded,
    );
  });
});

test.each([
  [123450, "eur", "1234.50 EUR", 1234.5],
  [5, "USD", "0.05 USD", 0.05],
  [-1999, "USD", "-19.99 USD", -19.99],
  [500, "JPY", "500 JPY", 500],
  [1230, "KWD", "1.230 KWD", 1.23],
  [1599000, "HUF", "15990.00 HUF", 15990],
  [500, "ISK", "5 ISK", 5],
  [550, "ISK", "5.50 ISK", 5.5],
])("%i minor units of %s are %s", (minor, currency, text, major) => {
  expect(formatAmount(minor, currency)).toBe(text);
  expect(majorUnits(minor, currency)).toBe(major);
});

test("only positive whole amounts on the currency's step are payable", () => {
  const payable = (currency) => [-100, 0, 0.5, 1, 10, 100, 2 ** 60, Number.NaN].filter((n) => isPayable(n, currency));
  expect(["USD", "JPY", "HUF", "KWD", "ISK", "UGX"].map(payable)).toEqual([
    [1, 10, 100],
    [1, 10, 100],
    [1, 10, 100],
    [10, 100],
    [100],
    [100],
  ]);
});

test("a currency is a known code in any letter case", () => {
  expect(["usd", "KWD", "ORD", "$", ""].filter(isCurrency)).toEqual(["usd", "KWD"]);
});
