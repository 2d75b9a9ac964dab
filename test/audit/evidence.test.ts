import { decodeHTML } from "entities";
import { expect, test } from "vitest";
import { countersign } from "../cli/support.js";
import { testSlack } from "../support/slack.js";
import { recorded } from "./support.js";

const pageOf = (t, id, more = "") => t.cli(`audit export --run ${id} --format html${more}`);
const textOf = (page) => decodeHTML(page.replace(/<[^>]*>/g, " ")).replace(/\s+/g, " ");

test("the page has each version in full, its policy, every response and the verdict", async () => {
  const settings = { announce: { review: { approvers: ["ben"], expireAfter: "7d", remindAfter: "90m" } } };
  const t = await recorded(undefined, { settings });
  const topic = "word ".repeat(6000).trim();
  const id = await t.cycle(topic);
  await t.cycle("another run");
  const { code, stdout } = await pageOf(t, id, ` --seal ${await t.seal()}`);
  const text = textOf(stdout);
  const { length } = await t.runtime.audit(id);
  expect(code).toBe(0);
  expect(text).toContain(`Verified: ${length} entries of run ${id}.`);
  expect(text).toContain(`${length} entries are as the given seal has them`);
  expect(text).toContain(`${topic} (take 1) / shorter (take 2)`);
  expect(text).toMatch(
    /UTC ana approve 1 \(version 1\) library refused: \S+ .*ben approve 2 \(version 2\) library accepted/,
  );
  for (const part of [
    "approvers ben",
    "remindAfter 90 minutes",
    "expireAfter 7 days",
    "feedback shorter",
    "result 1",
  ]) {
    expect(text).toContain(part);
  }
  expect(text).not.toContain("another run");
});

test("a run from Slack shows its model and each response's route", async () => {
  const t = await testSlack();
  await t.click(t.ben, await t.draft(), "Approve");
  const { id } = await t.run();
  const { code, stdout } = await countersign(`audit export --run ${id} --format html`, {
    env: { DATABASE_URL: t.database },
  });
  expect(code).toBe(0);
  expect(textOf(stdout)).toMatch(/models \S+ Verified.* U0BEN approve 1 \(version 1\) button accepted/);
});

test("what people wrote stays text", async () => {
  const t = await recorded();
  const typed = '</pre></title><script>alert(1)</script><img src=x onerror="alert(1)"> &amp; \u202Eevil';
  const id = await t.cycle(typed, typed);
  await t.runtime.respond(`${id}.1`, { decision: "approve", by: typed });
  const { stdout } = await pageOf(t, id);
  expect(stdout).not.toMatch(/<script|<img|\u202E/);
  expect(textOf(stdout)).toContain(`feedback ${typed.replace("\u202E", "[U+202E]")}`);
});

test.each([
  ["subject", `UPDATE requests SET content = replace(content, '"text":"launch', '"text":"lunch') WHERE ordinal = 2`],
  ["view", `UPDATE requests SET content = replace(content, '"title":"review', '"title":"lunch') WHERE ordinal = 2`],
  ["row", "DELETE FROM requests WHERE ordinal = 2"],
])("a version whose stored %s was tampered with fails the page and is not shown", async (_, sql) => {
  const t = await recorded();
  const id = await t.cycle();
  await t.sql(sql);
  const { code, stdout, stderr } = await pageOf(t, id);
  expect(code).toBe(1);
  for (const output of [stdout, stderr]) expect(output).toMatch(/Not verified: entry 5 of run \w+ opened a version/);
  expect(stdout).not.toContain("lunch");
});

test("a broken chain still gets a page, which says so", async () => {
  const t = await recorded();
  const id = await t.cycle();
  await t.sql("UPDATE audit SET facts = 'oops' WHERE seq = 2");
  expect(await pageOf(t, id)).toMatchObject({ code: 1, stdout: expect.stringContaining("Not verified: entry 2") });
});

test("a forgotten run's page keeps who decided, and nothing of what was said", async () => {
  const t = await recorded();
  const id = await t.cycle();
  await t.cli(`runs forget ${id}`);
  const { code, stdout } = await pageOf(t, id);
  expect(code).toBe(0);
  expect(textOf(stdout)).toMatch(/ben approve 2 .*This version has been erased.*Run forgotten: cli:ops/);
  expect(stdout).not.toMatch(/launch|shorter/);
});
