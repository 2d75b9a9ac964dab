import { expect, test } from "vitest";
import { GENERAL, testSlack } from "../support/slack.js";

async function typing() {
  const t = await testSlack();
  return { t, type: (text) => t.done(t.ana.command(GENERAL, text)).then(() => t.lastNote(t.ana)) };
}

test("asking a workflow for help, or mistyping an order, says what to type and starts nothing", async () => {
  const { t, type } = await typing();
  for (const text of ["/draft help", "/draft —help"]) expect(await type(text)).toContain("`/draft topic [--style …]");
  expect(await type("/countersign staled")).toContain('There is no `/countersign staled`. Did you mean "stalled"?');
  expect(await type("/countersign draft tea")).toContain("To start that workflow, type `/draft`.");
  expect(await t.runtime.listRuns()).toEqual([]);
  expect(await type("/draft help for new starters")).toContain("Working on");
});

test("a mistyped option stays in the text, and the requester is told", async () => {
  const { t, type } = await typing();
  expect(await type("/draft tea --styel formal")).toContain("If you meant `--style`");
  expect((await t.run()).title).toBe("tea --styel formal");
  expect(await type("/draft the --verbose flag --style formal")).not.toContain("If you meant");
});

test("whoever edits a reply is told that it changes nothing, unless it stays a discussion", async () => {
  const t = await testSlack();
  const card = await t.draft();
  const [chat, objection] = [await t.reply(t.chloe, card, "// hm"), await t.reply(t.ben, card, "// hang on")];
  t.chloe.editMessage(chat.message, "// hmm");
  t.ben.editMessage(objection.message, "reject: the price is wrong");
  await t.slack.until(() => t.ben.notes().length > 0);
  await t.quiet();
  expect([t.lastNote(t.ben), t.chloe.notes()]).toEqual([expect.stringContaining("reply again"), []]);
  expect(await t.run()).toMatchObject({ status: "waiting" });
});
