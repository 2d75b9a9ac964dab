import { getEventListeners } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { apiClient } from "../../src/http/client.js";
import { serve } from "../../src/http/server.js";
import { fakeClock } from "../../src/testing/fake-clock.js";
import { countersign } from "../cli/support.js";
import { labels, REVIEW, textOf } from "../support/slack.js";
import { LOCAL, testApi } from "./support.js";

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
  expect((await t.done(ask(t, ["Deploy?", "--timeout", "1ms"]))).code).toBe(6);
  expect([(await t.run()).status, t.cards(REVIEW).flatMap(labels)]).toEqual(["cancelled", []]);
  // A review that is withdrawn before its card is posted never gets one.
  const withdrawn = t.cards(REVIEW).length;

  expect((await t.done(ask(t, ["Deploy?", "--timeout", "1ms", "--key", "größe 1"]))).code).toBe(6);
  await t.click(t.ben, t.reviewCard(), "Approve");
  const { stdout, stderr } = await ask(t, ["Deploy?", "--key", "größe 1", "--json"]);
  expect(JSON.parse(stdout).status).toBe("approved");
  expect(stderr).toContain(`Nobody was asked: this key's answer was given at ${JSON.parse(stdout).decidedAt}`);
  expect((await ask(t, ["Drop the database?", "--key", "größe 1"])).code).toBe(1);
  expect(t.cards(REVIEW)).toHaveLength(withdrawn + 1);
});

test("a server that takes a call and never answers is given up on", async () => {
  const clock = fakeClock();
  const { url, close } = await serve(LOCAL, () => clock.advance(60_000));
  onTestFinished(close);
  const { signal } = new AbortController();
  const client = apiClient({ url, token: "cs_any", clock, patience: 1000, signal });
  await expect(client.awaitReview("any", 30)).rejects.toThrow("does not answer");
  expect(getEventListeners(signal, "abort")).toEqual([]);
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
