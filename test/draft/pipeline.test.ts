import { StepError } from "countersign";
import { describe, expect, test } from "vitest";
import draft from "../../workflows/draft/index.js";
import plainDraft from "../support/plain-draft.js";
import { bodyOf, factsOf, scoreOf, testDraft } from "./support.js";

const topic = "our launch";
const scoring = (overall) => ({ reviewer: { value: scoreOf(overall) } });
const ASPECTS = "(clarity 91, completeness 72, accuracy 83, structure 64)";

describe("the score", () => {
  test("80 goes to people as written", async () => {
    const t = await testDraft({ replies: scoring(80) });
    const run = await t.start({ topic });
    expect([t.agents(), bodyOf(run)]).toEqual([["writer", "reviewer"], "Written text 1."]);
    expect(factsOf(run)).toEqual({ "AI score": `80/100 ${ASPECTS}`, "AI feedback": "Name the day." });
  });

  test("79 goes to the editor, and does not pose as the score of the edited text", async () => {
    const t = await testDraft({ replies: scoring(79) });
    const run = await t.start({ topic });
    expect([t.agents(), bodyOf(run)]).toEqual([["writer", "reviewer", "editor"], "Edited text 2."]);
    expect(t.lastPrompt("editor")).toMatch(/our launch.*Written text 1.*Name the day/s);
    expect(factsOf(run)).toEqual({
      "AI score": `none for this version, which the AI editor rewrote. First draft: 79/100, under the pass mark of 80 ${ASPECTS}`,
    });
  });

  test.each([
    [79, 79, false],
    [95, 94, true],
  ])("with a pass mark of %i, %i is edited: %s", async (passMark, score, edited) => {
    const t = await testDraft({ settings: { passMark }, replies: scoring(score) });
    await t.start({ topic });
    expect(t.agents().includes("editor")).toBe(edited);
  });

  test.each([
    "Splendid, 95!",
    "",
    "{}",
    { value: scoreOf(800) },
    { value: scoreOf("95") },
    { value: scoreOf(null) },
    { text: "No.", finish: "refused" },
    { text: '{"overall": 9', finish: "cut-off" },
  ])("%j is not passed, even with a pass mark of 0", async (reviewer) => {
    const t = await testDraft({ settings: { passMark: 0 }, replies: { reviewer } });
    const run = await t.start({ topic });
    expect([bodyOf(run), factsOf(run)["AI score"]]).toEqual([
      "Edited text 2.",
      expect.stringContaining("First draft: unreadable, so not passed"),
    ]);
  });

  test("an outage stalls the run, which goes on without writing again", async () => {
    let down = true;
    const reviewer = () =>
      down ? new StepError("model-down", "Down.", { transient: true, retryAfterMs: 120_000 }) : { value: scoreOf(90) };
    const t = await testDraft({ replies: { reviewer } });
    const { id, status } = await t.start({ topic });
    down = false;
    expect([status, bodyOf(await t.advance(id, "5m"))]).toEqual(["stalled", "Written text 1."]);
    expect(t.agents()).toEqual(["writer", "reviewer", "reviewer"]);
  });

  test("after an edit it is the first draft's, and it is this text's again once that is restored", async () => {
    const t = await testDraft();
    const edited = await t.answer(await t.start({ topic }), "edit", { text: "Mine." });
    expect(factsOf(edited)).toEqual({ "AI score": `none for this version. First draft: 90/100 ${ASPECTS}` });
    expect(factsOf(await t.answer(edited, "edit", { text: "Written text 1." }))["AI score"]).toMatch(/^90/);
  });
});

test("formatting comes before the card, and what was on the card is published", async () => {
  const t = await testDraft({ replies: { writer: "```markdown\n# Launch\r\n• soon \n\n\n\nBye\n```" } });
  const run = await t.start({ topic });
  expect([bodyOf(run), factsOf(run)["AI score"]]).toEqual(["# Launch\n\n- soon\n\nBye", `90/100 ${ASPECTS}`]);
  await t.answer(run, "approve");
  expect(t.published.map(({ body }) => body)).toEqual([bodyOf(run)]);
});

test("revisions and edits never meet the AI editor, and the writer sees all feedback", async () => {
  const t = await testDraft({ replies: scoring(10) });
  let run = await t.start({ topic, notes: "It costs $5." });
  run = await t.answer(run, "revise", { feedback: "shorter" });
  run = await t.answer(run, "edit", { text: "• By hand \n\n\n\nas typed" });
  expect(bodyOf(run)).toBe("• By hand \n\n\n\nas typed");
  run = await t.answer(run, "revise", { feedback: "warmer" });
  expect([t.agents().slice(3), bodyOf(run)]).toEqual([["writer", "writer"], "Written text 4."]);
  expect(t.lastPrompt("writer")).toMatch(/It costs \$5.*By hand.*shorter.*edited the draft by hand.*warmer/s);
  expect(t.lastPrompt("reviewer")).toContain("It costs $5.");
  expect(factsOf(run)).toMatchObject({
    "AI score": expect.stringContaining("none for this version. First draft: 10/100"),
    Sources: "the requester's notes",
  });
});

test("finished text is scored, but neither edited nor formatted", async () => {
  const text = "• Mine \r\n\r\n\r\n# As it is\n";
  const t = await testDraft({ replies: scoring(10) });
  const run = await t.start({ topic, text });
  expect([t.agents(), bodyOf(run), factsOf(run)["AI score"]]).toEqual([
    ["reviewer"],
    text,
    expect.stringContaining("10/100"),
  ]);
  await t.answer(run, "approve");
  expect(t.published[0].body).toBe(text);
});

test("a review that was opened with only a text and a channel goes on", async () => {
  const t = await testDraft();
  await t.restart(plainDraft);
  const [first, second] = [await t.start({ topic }), await t.start({ topic })];
  await t.restart(draft);
  await t.answer(first, "approve");
  await t.answer(await t.answer(second, "revise", { feedback: "shorter" }), "approve");
  expect(t.published.map(({ body }) => body)).toEqual(["Written text 1.", "Written text 3."]);
});

test("house rules reach the writer, and are checked on every version", async () => {
  const settings = { styleGuide: "Use British spelling.", bannedPhrases: ["risk-free"], disclaimers: ["Terms apply."] };
  const t = await testDraft({ settings, replies: { writer: "It is **Risk**\nfree." } });
  const flags = (run) =>
    Object.entries(factsOf(run))
      .filter(([label]) => /⚠️|House/.test(label))
      .map(([, value]) => value);
  let run = await t.start({ topic });
  expect(t.lastPrompt("writer")).toMatch(/British spelling.*risk-free.*Terms apply/s);
  expect(flags(run)).toEqual(["“risk-free”", "“Terms apply.”"]);
  run = await t.answer(run, "edit", { text: "It is safe. _Terms apply._" });
  expect(flags(run)).toEqual(["no banned phrase, no disclaimer missing"]);
  run = await t.answer(run, "edit", { text: "RISK‑FREE! Terms apply." });
  expect(flags(run)).toEqual(["“risk-free”"]);
  expect(flags(await t.answer(run, "revise", { feedback: "again" }))).toHaveLength(2);
});
