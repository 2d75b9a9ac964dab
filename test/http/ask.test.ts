import { expect, test } from "vitest";
import { countersign } from "../cli/support.js";
import { labels, REVIEW, textOf } from "../support/slack.js";
import { testApi } from "./support.js";

const ask = (t, args, input) =>
  countersign(["ask", ...args], { env: { COUNTERSIGN_URL: t.url, COUNTERSIGN_TOKEN: t.ci.token }, input });

test.each([
  [0, "Approved by U0BEN", (t) => t.click(t.ben, t.reviewCard(), "Approve")],
  [3, "too risky", (t) => t.reply(t.ben, t.reviewCard(), "reject: too risky")],
  [4, "expired", (t) => t.after(3_600_000)],
  [5, "cancelled", async (t) => t.runtime.cancel((await t.run()).id, { by: "U0ANA" })],
])("ask exits %i and says %s", async (code, words, answer) => {
  const t = await testApi({ review: { expireAfter: "1h" } });
  const asking = ask(t, ["Deploy?", "--body", "-"], "Two migrations.");
  await t.holding(1);
  await t.quiet();
  expect(textOf(t.reviewCard())).toContain("Two migrations.");
  expect(labels(t.reviewCard())).toEqual(["Approve", "Reject"]);
  await answer(t);
  expect(await asking).toMatchObject({ code, stdout: expect.stringContaining(words) });
});

test("when its time is up, ask withdraws its card, unless a key lets it come back", async () => {
  const t = await testApi();
  expect((await ask(t, ["Deploy?", "--timeout", "1ms"])).code).toBe(6);
  expect((await t.run()).status).toBe("cancelled");

  expect((await t.done(ask(t, ["Deploy?", "--timeout", "1ms", "--key", "größe 1"]))).code).toBe(6);
  await t.click(t.ben, t.reviewCard(), "Approve");
  expect(JSON.parse((await ask(t, ["Deploy?", "--key", "größe 1", "--json"])).stdout).status).toBe("approved");
  expect((await ask(t, ["Drop the database?", "--key", "größe 1"])).code).toBe(1);
  expect(t.cards(REVIEW)).toHaveLength(2);
});

test("no mistake makes ask exit 0", async () => {
  const t = await testApi();
  for (const args of [[], ["-h"], ["Deploy?", "--help"], ["Deploy?", "--timeout", "5"], ["Deploy?", "--key", ""]])
    expect((await ask(t, args)).code).toBe(2);
  expect(await ask(t, ["Deploy?", "--policy", "lax"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("policies"),
  });
  expect(await countersign(["ask", "Deploy?"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("COUNTERSIGN_TOKEN"),
  });
  expect((await ask({ ...t, url: `${t.url}/elsewhere` }, ["Deploy?"])).code).toBe(1);
  await t.stop();
  expect(await ask(t, ["Deploy?", "--timeout", "1ms"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("does not answer"),
  });
});
