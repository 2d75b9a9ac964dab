import fc from "fast-check";
import { expect, test } from "vitest";
import { parseReply } from "../../../src/slack/text/reply.js";
import { seeded } from "./reading.js";

const parse = (text) => parseReply(text, "UBOT");

test.each([
  ...["approve", "APPROVED", " Approved. \n", "approve!!", "approve !", "*approve*", "_*Approved!*_", "*Approved*."],
  ...["Approved, thanks!", "thank you, approved", "Approved. Thank you so much", "*approve* - thx", "approved\nthanks"],
  ...["<@UBOT> approve", "<@UBOT|countersign>: approved"],
])("%j approves", (text) => {
  expect(parse(text)).toEqual({ kind: "approve" });
});

test.each([
  ["reject", ""],
  ["Reject.", ""],
  ["_rejected_", ""],
  ["reject:", ""],
  ["reject:too long", "too long"],
  ["*reject*: off *brand*", "off *brand*"],
  ["*Reject:* off brand", "off brand"],
  ["_*reject: off brand*_", "off brand"],
  ["<@UBOT> Rejected : Q&amp;A is wrong\nask <@U2>", "Q&A is wrong\nask @U2"],
])("%j rejects", (text, reason) => {
  expect(parse(text)).toEqual({ kind: "reject", reason });
});

test.each([
  ...["LGTM", "ok", "Ship it!", "yes", "+1", "Looks good to me, thanks!", "that’s great", "thank you", "good to go"],
  ...[":+1::skin-tone-3:", "👍🏽", "1️⃣", ":)", "<@UBOT> :tada:", "thanks <@U2>!", "approved :tada:", "I approve"],
  ...[
    "approve?",
    "approve...",
    "~approve~",
    "`approve`",
    "&gt; approve",
    "approve*",
    "approve :-1:",
    "reject :-1:",
    "reject?",
  ],
])("%j only earns a hint", (text) => {
  expect(parse(text)).toEqual({ kind: "assent" });
});

test.each([
  ...[
    "not approved",
    "approve if you fix the title",
    "Approved, but shorter",
    "no",
    "-1",
    "looks good except the date",
  ],
  ...[
    "not good",
    "disapprove",
    "rejection is too strong a word",
    "reject the second paragraph",
    "ap*prove*",
    "短くして",
    "10:30:45",
  ],
])("%j is feedback", (text) => {
  expect(parse(text)).toEqual({ kind: "revise", feedback: text });
});

test("feedback is what the person typed", () => {
  expect(parse("<@UBOT>, cut the Q&amp;A and credit <@U2> ")).toEqual({
    kind: "revise",
    feedback: "cut the Q&A and credit @U2",
  });
});

test.each(["<https://a.example|approve>", "<!date^1^x|approve>", "<!here> approve"])("%s does not approve", (text) => {
  expect(parse(text).kind).not.toBe("approve");
});

test.each([
  ["// approve", []],
  ["<@U1> approve?", ["U1"]],
  ["<!subteam^S1|@legal> see <@U2>", ["U2"]],
  ["<@UBOT> // ask <@U1|ana>, <@U2>, <@U1> or <@UBOT>", ["U1", "U2"]],
])("%j is discussion", (text, mentions) => {
  expect(parse(text)).toEqual({ kind: "discussion", mentions });
});

test.each(["", " \n", "<@UBOT> "])("%j is empty", (text) => {
  expect(parse(text)).toEqual({ kind: "empty" });
});

test("one foreign word or mark anywhere stops an approval", () => {
  const grammar = fc.array(fc.constantFrom("thanks", " ", ",", ".", "!", "*", "_"), { maxLength: 2 });
  const foreign = fc.oneof(
    fc.constantFrom(
      "not ",
      " if",
      "un",
      "?",
      "~",
      "`",
      "&gt;",
      '"',
      ":-1:",
      "👎",
      "…",
      "\u200B",
      "<@U1>",
      "reject",
      "approve",
    ),
    fc.string({ unit: "binary", minLength: 1 }).filter((text) => /[^\sa-z,.!*_–—-]/i.test(text)),
  );
  fc.assert(
    fc.property(grammar, grammar, foreign, fc.nat(), (before, after, intruder, at) => {
      const parts = [...before, "approved", ...after];
      expect(parse(parts.toSpliced(at % (parts.length + 1), 0, intruder).join("")).kind).not.toBe("approve");
    }),
    { ...seeded, numRuns: 2_000 },
  );
});
