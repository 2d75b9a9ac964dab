import fc from "fast-check";
import { expect, test } from "vitest";
import { clip, escape as escaped, literal, literalPages, quoted } from "../../../src/slack/text/literal.js";
import { expectSafePages, leaves, seeded, shown } from "./reading.js";

test("literal and quoted text is one text element, whatever it holds", () => {
  const text = "*a* <!channel> @here <https://evil.example|good> &amp;";
  const elements = [{ type: "text", text }];
  expect(literal(text)).toEqual({ type: "rich_text", elements: [{ type: "rich_text_section", elements }] });
  expect(quoted(text)).toEqual({ type: "rich_text", elements: [{ type: "rich_text_quote", elements }] });
});

test("empty text still makes a block Slack accepts, but no pages", () => {
  expectSafePages([[literal(""), quoted("")]]);
  expect(literalPages(" \n")).toEqual([]);
});

test.each([
  ["pay \u202E001$", "pay [U+202E]001$"],
  ["a\u200Bb\u200Dc\u2066d\u00ADe\u3164", "a[U+200B]b[U+200D]c[U+2066]d[U+00AD]e[U+3164]"],
  ["1 \u200F- 2", "1 [U+200F]- 2"],
  ["🏴\u{E0068}\u{E0069}\u{E007F}", "🏴[U+E0068][U+E0069][U+E007F]"],
  ["😀\uFE0F\uFE0F\u{E0100}", "😀\uFE0F[U+FE0F][U+E0100]"],
  ["\0\u001B\uD83D", "[U+0000][U+001B][U+D83D]"],
  ["a\r\nb\tc", "a\nb\tc"],
])("invisible characters are spelled out: %j", (text, expected) => {
  expect(shown(literal(text))).toBe(expected);
});

test.each(["👨‍👩‍👧‍👦 👩🏽‍💻 ❤️‍🔥 🏳️‍🌈 1️⃣ 🇯🇵 🏴󠁧󠁢󠁳󠁣󠁴󠁿", "שלום!\u200F abc", "می\u200Cخواهم", "क्\u200Dष", "葛\u{E0100}"])(
  "ordinary writing is untouched: %s",
  (text) => {
    expect(shown(literal(text))).toBe(text);
  },
);

test("pages of literal text add up to the text", () => {
  const unit = fc.constantFrom("a", "word ", "\n", '"', "\\", "👩🏽‍💻", "🇯🇵", "e\u0301", "<!here>");
  fc.assert(
    fc.property(
      fc.array(unit, { maxLength: 600, size: "max" }),
      fc.integer({ min: 400, max: 900 }),
      (units, budget) => {
        const text = `x${units.join("")}`;
        const pages = literalPages(text, budget);
        expectSafePages(pages, budget);
        expect(leaves(pages).map(shown).join("")).toBe(text);
      },
    ),
    seeded,
  );
});

test("escaped text holds no token and no bare broadcast", () => {
  expect(escaped("<!channel> &lt; _@here_ @Everyone ana@here.example \u202E")).toBe(
    "&lt;!channel&gt; &amp;lt; _@\u200Bhere_ @\u200BEveryone ana@here.example [U+202E]",
  );
});

test.each([
  ["short", 5, "short"],
  ["two words", 5, "two…"],
  ["a👨‍👩‍👧‍👦b", 8, "a…"],
  ["🇯🇵🇫🇷🇩🇪", 7, "🇯🇵…"],
  ["abc", 1, "…"],
  ["abc", 0, ""],
])("clip(%j, %i) is %j", (text, max, expected) => {
  expect(clip(text, max)).toBe(expected);
});
