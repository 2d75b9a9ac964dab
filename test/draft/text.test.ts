import fc from "fast-check";
import { expect, test } from "vitest";
import { byCharacter } from "../../workflows/draft/by-character.js";
import { formatted } from "../../workflows/draft/format.js";
import { breachesOf } from "../../workflows/draft/house-rules.js";

const breaches = (text, phrase) => breachesOf({ text, rules: { bannedPhrases: [phrase], disclaimers: [phrase] } });

test.each([
  ["world's best", "The WORLD’S BEST tea"],
  ["world’s best", "the world&#39;s&nbsp;best"],
  ['so-called "experts"', "so‑called “experts”"],
  ["risk free", "> it is risk\r\n> free"],
  ["risk free", "**ri**sk _free_"],
  ["risk free", "ri\u200Bsk\u00A0ｆｒｅｅ"],
  ["risk free", "[risk](https://example.com) free"],
  ["risk free", "<b>risk</b><br>free"],
  ["risk free", "risk <!-- a\nb\n--> free"],
  ["risk-free", "risk−free¹"],
  ["risk-free", "risk-free[1]™"],
  ["risk-free", "<p>It is</p><p>risk-free</p>"],
  ["100%", "It is 100 % safe"],
  ["café", "CAFE\u0301."],
  ["保证", "我们保证收益"],
])("%j is found in %j", (phrase, text) => {
  expect(breaches(text, phrase)).toEqual({ banned: [phrase], missing: [] });
});

test.each([
  ["risk-free", "r\u0456sk-fr\u0435\u0435"],
  ["top profit", "\u03A4\u039F\u03A1 PR0F\u0399T"],
  ["100% safe", "1OO% \u0455\u0430fe"],
  ["без риска", "бeз pиcкa"],
])("%j is banned in the look-alike letters of %j", (phrase, text) => {
  expect(breaches(text, phrase).banned).toEqual([phrase]);
});

test("a disclaimer that is struck out does not count", () => {
  expect(breaches("~~Terms apply.~~", "Terms apply.").missing).toEqual(["Terms apply."]);
});

test("a rule is asked once for each different character, and can lengthen, keep or drop it", () => {
  const asked = [];
  const results = { a: "<long>", "🎉": "🎉", "-": "" };
  const translate = byCharacter((character) => asked.push(character) && results[character]);
  expect(translate("a🎉-".repeat(1000))).toBe("<long>🎉".repeat(1000));
  expect([translate(""), translate("a"), asked]).toEqual(["", "<long>", ["a", "🎉", "-"]]);
});

test.each([
  ["fail", "Prices fall."],
  ["cure", "It is secure."],
  ["100%", "100 people"],
  ["risk free", "No risk. Free tea."],
  ["a.*", "a bc"],
])("%j is not in %j", (phrase, text) => {
  expect(breaches(text, phrase)).toEqual({ banned: [], missing: [phrase] });
});

test.each(["<!--\r\nTerms apply -->", '[a](https://example.com "Terms apply")', "[a]: Terms apply"])(
  "what is hidden in %j is banned, but is no disclaimer",
  (text) => {
    expect(breaches(text, "Terms apply")).toEqual({ banned: ["Terms apply"], missing: ["Terms apply"] });
  },
);

test("formatting changes no word, and a second pass changes nothing", () => {
  const bits = fc.constantFrom(
    "word",
    "Größe",
    "12",
    "# ",
    "• ",
    "- ",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "    ",
    "```",
    "~~~",
    "|",
  );
  const words = (text) => text.match(/[\p{L}\p{N}]+/gu);
  const property = fc.property(fc.array(bits, { maxLength: 40, size: "max" }), (parts) => {
    const once = formatted(parts.join(""));
    expect([words(once), formatted(once)]).toEqual([words(parts.join("")), once]);
  });
  fc.assert(property, { seed: 6, numRuns: 2000 });
});

test.each([
  "```sh\n# a comment\n• x \n\n\n\ny\n```",
  "Code:\n\n    a \n\n\n    • b",
  "A line  \nbreak",
  "```md\na\n```\n\nand\n\n```md\nb\n```",
])("formatting leaves %j alone", (text) => {
  expect(formatted(text)).toBe(text);
});
