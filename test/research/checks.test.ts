import fc from "fast-check";
import { expect, test } from "vitest";
import { adviceIn } from "../../workflows/research/note/advice.js";
import { unsupportedNumbers } from "../../workflows/research/note/numbers.js";

const FACTS = `Research on: 3M (MMM)
- Last adjusted close: 1,234.56 USD (2030-06-14)
- Change, 21 trading days: -5.2% (since 2030-05-16)
- 252-day range: 875.10 to 1,410.00 USD
- P/E: 31.4x
- Enterprise value: 1.234 billion USD
- Revenue, year on year: +12.3%
- Gross margin: 42.5%
- Wire, 2030-06-12, positive: An order for 40,000 units at 18.52 GBP, with margins of 7 to 9%`;

test.each([
  "3M closed at $1,234.56 on 14 June 2030, or about 1,235 dollars, or roughly US$1,200.",
  "It is worth 1.2 billion, $1.23bn, USD 1,234 million or **$1.2B**.",
  "It fell 5% over 21 trading days (−5.2%) since May 16th, and revenue rose by 12 percent.",
  "The 52-week range is $875–$1,410, or 875.10-1,410.00 USD, at 31 times earnings and a P/E of 31.4.",
  "1. In Q2 of FY2030, as in 2029-2030, its 10-K showed a 43% margin over 12 months, unlike the S&P 500.",
  "The margin rose in 2030 to 42.5%, on 40 thousand units and 0.001 trillion of value.",
  "On Jun. 12, 2030 it sold 40k units at £18.52, or 1,852p, at margins of 7%-9%.",
])("nothing is flagged in: %s", (text) => expect(unsupportedNumbers(text, FACTS)).toEqual([]));

test.each([
  ["Revenue rose 15%, and again 15%.", ["15%"]],
  ["Revenue rose 12.4%.", ["12.4%"]],
  ["The shares rose by about 5.2%, and revenue moved -12.3%.", ["5.2%", "-12.3%"]],
  ["It is worth $1.2 million, or 1.3 billion.", ["$1.2 million", "1.3 billion"]],
  ["It closed at €1,234.56, or $1,000.", ["€1,234.56", "$1,000"]],
  ["A margin of 31.4% and a P/E of 42.5.", ["31.4%", "42.5"]],
  ["Units cost £1,852, and 21% were returned.", ["£1,852", "21%"]],
  ["Results come on July 3, as on 2029-06-14.", ["July 3", "2029-06-14"]],
  ["In May 17% of the 2,030 staff left.", ["17%", "2,030"]],
])("flagged in: %s", (text, expected) => expect(unsupportedNumbers(text, FACTS)).toEqual(expected));

test("any rounding of a figure passes, and one that is off by two in its last digit does not", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1000, max: 99_999 }), fc.integer({ min: 1, max: 2 }), (thousandths, digits) => {
      const value = thousandths / 1000;
      const check = (said) => unsupportedNumbers(`$${said.toFixed(digits)} billion`, `${value} billion USD`).length;
      expect([check(value), check(value + 2 / 10 ** digits)]).toEqual([0, 1]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ["We recommend the shares.", ["We recommend"]],
  ["The stock is a **strong buy**, and looks undervalued.", ["a strong buy", "undervalued"]],
  ["Investors should act. Our price target is higher.", ["Investors should", "price target"]],
  ["Consider trimming. Sell now.", ["Consider trimming", "Sell now"]],
  ["It will buy a rival, sell widgets, hold a meeting and fund a buy-back after a sell-off.", []],
])("recommending wording in: %s", (text, expected) => expect(adviceIn(text)).toEqual(expected));
