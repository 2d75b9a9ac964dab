import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { formOf, jsonSchemaOf, parseCommand, readEntries, usageOf } from "../../src/workflow/form.js";

const Order = z.object({
  topic: z.string(),
  toneOfVoice: z.enum(["Formal", "Warm"]).optional(),
  words: z.int().max(500).default(200),
  urgent: z.boolean().optional(),
  tags: z.array(z.enum(["a", "b"])).optional(),
});
const form = formOf(jsonSchemaOf(Order));
const read = (text) => readEntries(form, parseCommand(form, text), Order);

test.each([
  ["our launch", { topic: "our launch" }],
  ["our launch --tone-of-voice warm --words=50", { topic: "our launch", toneOfVoice: "Warm", words: 50 }],
  ["our launch —Words 50 --urgent", { topic: "our launch", words: 50, urgent: true }],
  [
    'our launch words=50 --tags "a, b" --urgent no',
    { topic: "our launch", words: 50, tags: ["a", "b"], urgent: false },
  ],
  ["--urgent our launch", { topic: "our launch", urgent: true }],
  ["our launch --urgent.", { topic: "our launch", urgent: true }],
  ['--topic <p words="5">', { topic: '<p words="5">' }],
  ["our launch --words 50 urgent=yes", { topic: "our launch", words: 50, urgent: true }],
  ["we added --words. It counts", { topic: "we added --words. It counts" }],
  ["--words 50 --topic our launch", { topic: "our launch", words: 50 }],
  ['the "--force" flag — words fail us: x=1 --verbose', { topic: 'the "--force" flag — words fail us: x=1 --verbose' }],
])("%s", (text, expected) => expect(read(text)).toEqual(expected));

test.each([
  ["--words 5", "Topic is missing."],
  ["x --words 1,500", "Words must be a plain number"],
  ["x --words 900", "Words is not valid"],
  ["x --toneOfVoice rude", "Tone of voice must be one of: Formal, Warm."],
  ["x --words 5 --words 6", "Words is given twice."],
  ["--urgent no more delays", "Urgent must come last"],
  ["x --topic y", "Topic is given twice."],
])("%s is refused", (text, problem) => expect(() => read(text)).toThrow(problem));

test("a schema that is no object has one field, and of a union the first member is filled in", () => {
  const plain = formOf(jsonSchemaOf(z.union([z.string(), Order])));
  expect(readEntries(plain, parseCommand(plain, "all --of it"))).toBe("all --of it");
  expect(usageOf(form)).toBe("topic [--tone-of-voice …] [--words …] [--urgent …] [--tags …]");
});

test("text that names no field is the topic, whole", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'ab -—=:"\n') }), (text) => {
      expect(parseCommand(form, text).topic).toBe(text.trim() || undefined);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["red chairs 30", { item: "red chairs", count: "30" }],
  ["red chairs, 30", { item: "red chairs", count: "30" }],
  ["30", { item: "30" }],
  ["model x30", { item: "model x30" }],
  ["route 66 --count 2", { item: "route 66", count: "2" }],
])("a positional field takes a matching last word, unless it is named: %s", (text, expected) => {
  const count = z.int().default(1).meta({ positional: "\\d+" });
  const counted = formOf(jsonSchemaOf(z.object({ item: z.string(), count })));
  expect([{ ...parseCommand(counted, text) }, usageOf(counted)]).toEqual([expected, "item [count]"]);
});
