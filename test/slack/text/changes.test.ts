import fc from "fast-check";
import { expect, test } from "vitest";
import { changeBlocks } from "../../../src/slack/text/changes.js";
import { longDraft } from "./long-draft.js";
import { expectSafePages, leaves, seeded, shown } from "./reading.js";

const styled = (blocks, style) => leaves(blocks).flatMap((leaf) => (leaf.style?.[style] ? leaf.text : []));
const numbered = (prefix, length) => Array.from({ length }, (_, i) => prefix + i).join(" ");

test("removed words are struck through and added words are bold", () => {
  const blocks = changeBlocks("We charge $10,000 a year.", "We charge only $1,000 a year.");
  expect(shown(blocks).trimEnd()).toBe("We charge $10,000 only $1,000 a year.");
  expect(styled(blocks, "strike")).toEqual(["$10,000"]);
  expect(styled(blocks, "bold")).toEqual(["only $1,000"]);
});

test.each([
  ["a b", "a b c", "a b c"],
  ["a b c", "a b", "a b c"],
  ["", "new", "new"],
  ["我们明天发布", "我们今天发布", "我们明 今天发布"],
  ["a b", "a \u202Eb", "a b [U+202E]b"],
  ["same", "same", "The text is unchanged."],
  ["a b", " a\n\nb ", "Only spacing or line breaks changed."],
])("%j to %j reads %j", (before, after, expected) => {
  expect(shown(changeBlocks(before, after)).trimEnd()).toBe(expected);
});

test("unchanged stretches are left out", () => {
  const before = numbered("w", 100);
  expect(shown(changeBlocks(before, before.replace("w20", "x").replace("w70", "y")))).toBe(
    "… w14 w15 w16 w17 w18 w19 w20 x w21 w22 w23 w24 w25 w26 …\n… w64 w65 w66 w67 w68 w69 w70 y w71 w72 w73 w74 w75 w76 …",
  );
});

test("one changed word is found in a long draft", () => {
  expect(styled(changeBlocks(longDraft(), longDraft().replace("b31", "main")), "bold")).toEqual(["main"]);
});

test("changes that do not fit are counted", () => {
  const before = numbered("w", 1_000);
  const blocks = changeBlocks(before, before.replaceAll("0 ", "0x "));
  expectSafePages([blocks], 7_000);
  expect(shown(blocks.at(-1))).toBe(
    `Too long to show in full: ${styled(blocks, "bold").length} of 100 changes shown. In all, 100 words removed, 100 words added.`,
  );
});

test("a rewrite is called one", () => {
  expect(shown(changeBlocks(numbered("a", 80), numbered("b", 60)))).toBe(
    "The text was rewritten: 80 words removed, 60 words added. It had 80 words and now has 60 words.",
  );
});

test("two long unrelated texts are not compared to the end", () => {
  expect(shown(changeBlocks(numbered("a", 30_000), numbered("b", 29_000)))).toMatch(
    /^Too much changed.*30,000.*29,000/,
  );
});

test("any two texts give one safe message that accounts for the difference in length, or says why not", () => {
  const words = fc.array(fc.constantFrom("a", "bb", '"c"', "<!here>", "👩🏽‍💻", "\u202E"), {
    maxLength: 40,
    size: "max",
  });
  const total = (blocks, style) => styled(blocks, style).flatMap((text) => text.split(" ")).length;
  fc.assert(
    fc.property(words, words, fc.integer({ min: 400, max: 3_000 }), (before, after, budget) => {
      const blocks = changeBlocks(before.join(" "), after.join(" "), budget);
      expectSafePages([blocks], budget);
      if (/words? removed/.test(shown(blocks))) return;
      expect(total(blocks, "bold") - total(blocks, "strike")).toBe(after.length - before.length);
    }),
    seeded,
  );
});
