import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { parseConfig } from "../../src/cli/config.js";
import { lex, MAX_ITEM_LINES } from "../../src/markdown/lexer.js";
import { changeBlocks } from "../../src/slack/text/changes.js";
import { markdownPages } from "../../src/slack/text/markdown.js";
import { parseReply } from "../../src/slack/text/reply.js";
import { CountersignError } from "../../src/workflow/errors.js";
import { formOf, jsonSchemaOf, parseCommand, readEntries } from "../../src/workflow/form.js";
import { storable } from "../../src/workflow/json.js";
import { findAmounts, parseAmount } from "../../workflows/refund/money/index.js";
import { redact } from "../../workflows/refund/redaction/index.js";
import { read } from "../refund/order-files/read.js";
import { expectSafePages, shown } from "../slack/text/reading.js";

// FUZZ_RUNS=20000 makes a long hunt of it. bench/parsers.js looks for slowness with the same pieces.
const RUNS = { seed: 9, numRuns: Number(process.env.FUZZ_RUNS ?? 100) };
const PIECES = JSON.parse(readFileSync(new URL("pieces.json", import.meta.url), "utf8"));
const ODD = ["\0", "\r", "\ud83d", "\u202e", "\ufeff", "__proto__", "$&", "9".repeat(30)];

function textOf(kind) {
  const known = fc.constantFrom(...PIECES[kind], ...PIECES.common);
  const unit = fc.oneof(
    { arbitrary: known, weight: 10 },
    fc.constantFrom(...ODD),
    fc.string({ unit: "binary", maxLength: 2 }),
    fc.tuple(known, fc.nat(40)).map(([piece, times]) => piece.repeat(times)),
  );
  return fc.array(unit, { maxLength: 30, size: "max" }).map((parts) => parts.join(""));
}

const Input = z.object({
  topic: z.string(),
  style: z.enum(["a", "1"]).optional(),
  list: z.array(z.string()).optional(),
  data: z.looseObject({}).optional(),
  days: z.number().optional().meta({ positional: "\\d+" }),
});
const form = formOf(jsonSchemaOf(Input));
const command = (text) => readEntries(form, parseCommand(form, text), Input);
const ORDER = { "order id": "A1", total: "1.00", currency: "USD", date: "2024-03-21", status: "paid", refunded: "0" };

/** Each gets two texts, and throws if what it makes of them is unsound. */
const PARSERS = {
  "thread replies": [
    "reply",
    (text) => expect(parseReply(text, "U0BOT").kind !== "approve" || text.includes("approve")).toBe(true),
  ],
  Markdown: ["markdown", (text) => expectSafePages(markdownPages(text))],
  "changes between versions": [
    "markdown",
    (before, after) => expectSafePages([changeBlocks(before, before.slice(9) + after)].filter(({ length }) => length)),
  ],
  amounts: [
    "amount",
    (text) => {
      expect(findAmounts(text, "USD").filter((found) => found.text === "")).toEqual([]);
      expect(parseAmount(text, "USD")).toSatisfy(Number.isSafeInteger);
    },
  ],
  redaction: ["personal", (a, b) => expect(redact(`${a} ana@example.com ${b}`)).not.toContain("ana@example.com")],
  commands: ["command", (text) => expect(Input.safeParse(storable(command(text))).success).toBe(true)],
  "cells of order files": [
    "cell",
    async (text, other) => {
      const column = Object.keys(ORDER)[other.length % 6];
      const row = Object.values({ ...ORDER, [column]: `"${text.replaceAll('"', '""')}"` });
      for (const order of await read(`${Object.keys(ORDER)}\n${row}\n`))
        expect(order.paid).toSatisfy(Number.isSafeInteger);
    },
  ],
  configurations: ["yaml", (text) => expect(parseConfig("c.yml", text).settings.admins).toBeInstanceOf(Array)],
};
const MAY_REFUSE = ["amount", "command", "cell", "yaml"];

test.each(Object.entries(PARSERS))("any text is read soundly, or refused in words: %s", (_, [kind, check]) =>
  fc.assert(
    fc.asyncProperty(textOf(kind), textOf(kind), async (text, other) => {
      try {
        await check(text, other);
      } catch (error) {
        if (!(error instanceof CountersignError && MAY_REFUSE.includes(kind))) throw error;
      }
    }),
    RUNS,
  ),
);

test("a list item that is too long ends its list, and nothing of it is lost", () => {
  const lines = Array.from({ length: MAX_ITEM_LINES + 2 }, (_, n) => `line${n}`);
  const markdown = `- ${lines.join("\n")}`;
  const [list, rest] = lex(markdown).tokens.filter(({ type }) => type !== "space");
  expect([list.type, rest.text]).toEqual(["list", lines.slice(-2).join("\n")]);
  expect(shown(markdownPages(markdown)).match(/line\d+/g)).toEqual(lines);
  expect(lex(lines.map((line) => `- ${line}\n`).join("")).tokens[0].items).toHaveLength(lines.length);
});

test("what is nested without end is refused in words", () => {
  const deep = "[".repeat(20_000) + "]".repeat(20_000);
  expect(() => command(`a --data {"a":${deep}}`)).toThrow("Data must be written as JSON, at most 100 levels deep");
  expect(() => parseConfig("c.yml", `admins: ${deep}`)).toThrow("c.yml: It is nested more than 50 levels deep");
  expect(() => parseConfig("c.yml", "admins: &all [*all]")).toThrow("c.yml:1: *all stands inside the value");
});
