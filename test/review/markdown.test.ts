import { escapeMarkdown, withoutLinks } from "countersign";
import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";

function kindsIn(markdown) {
  const kinds = new Set();
  marked.walkTokens(marked.lexer(markdown), ({ type }) => void kinds.add(type));
  return [...kinds];
}
const madeOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14 });

test.each([
  ["See [the **study**](https://a.example/x_(y)).", "See the **study**."],
  ["It grew ([a.example](https://a.example/?utm_source=openai)).", "It grew."],
  ["At https://a.example/x, or www.b.example.", "At (link removed), or (link removed)."],
  ["Awww. Otters!", "Awww. Otters!"],
  ["A list [1] and (a remark): 3 < 4", "A list [1] and (a remark): 3 < 4"],
])("links are taken out of %s", (text, expected) => expect(withoutLinks(text)).toBe(expected));

test("no spelling of a link survives", () => {
  const pieces = ["[a]", "[", "]", "(", ")", "(x)", "!", "<", ">", ": ", "\n", " ", "\\", "ht", "tp://a.b", "www.a.b"];
  fc.assert(
    fc.property(madeOf(...pieces, "https://a.b", "h&#116;tp://a.b", "tel:1"), (text) => {
      expect(kindsIn(withoutLinks(text)).filter((kind) => ["link", "image", "def"].includes(kind))).toEqual([]);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("escaped text stays text", () => {
  fc.assert(
    fc.property(madeOf(..."ab*_`~[]()<>#|!\\\n"), (text) => {
      expect(["paragraph", "text", "escape"]).toEqual(expect.arrayContaining(kindsIn(`x ${escapeMarkdown(text)}`)));
    }),
    { seed: 1, numRuns: 500 },
  );
});
