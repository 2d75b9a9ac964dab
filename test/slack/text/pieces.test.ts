import fc from "fast-check";
import { expect, test } from "vitest";
import { piecesOf, reassemble } from "../../../src/slack/text/pieces.js";

const fragment = fc.tuple(
  fc.constantFrom("word ", "\n", "\n\n", "\r\n", "  ", "\t", "😀", "x", "    code\n"),
  fc.integer({ min: 1, max: 1500 }),
);
const text = fc
  .array(fragment, { minLength: 1, maxLength: 8 })
  .map((parts) => `${parts.map(([unit, times]) => unit.repeat(times)).join("")}end\n`);

test("any text comes back byte for byte, even if Slack trims the inputs and changes their line ends", () => {
  fc.assert(
    fc.property(text, (whole) => {
      const pieces = piecesOf(whole).map((piece) => piece.text);
      expect(pieces.every((piece) => piece.length > 0 && piece.length <= 3000 && piece.isWellFormed())).toBe(true);
      expect(
        reassemble(
          whole,
          pieces.map((piece) => piece.replace(/\r?\n/g, "\r\n").trim()),
        ),
      ).toBe(whole);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("text is cut between paragraphs, and an emptied input removes its part", () => {
  const paragraphs = ["a", "b", "c"].map((letter) => `${letter} `.repeat(900).trim());
  const whole = paragraphs.join("\n\n");
  expect(piecesOf(whole).map((piece) => piece.text)).toEqual(paragraphs);
  expect(reassemble(whole, ["", paragraphs[1], "new"])).toBe(`${paragraphs[1]}\n\nnew`);
});
