import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../cli/support.js";
import { barsOf, yahooServer } from "../research/yahoo.js";
import { GENERAL, workspace } from "./support/workspace.js";

const URL = "https://news.example/recall";
const promptOf = ({ messages }) => messages[1].content;

/** The app with a local Yahoo. The first model call whose prompt matches is never answered. */
async function holding(pattern) {
  const [w, yahoo] = await Promise.all([workspace(), yahooServer({ bars: barsOf([98, 99, 100], Date.now()) })]);
  const publish = { channel: "#news" };
  const workflows = { research: { publish, yahooUrl: yahoo.url }, brief: { publish } };
  writeFiles(w.cwd, { "countersign.yml": JSON.stringify({ workflows }) });
  const articles = [
    { title: "Acme recalls anvils", url: URL, date: new Date().toISOString().slice(0, 10), excerpt: "" },
  ];
  const count = (wanted) => w.model.requests.filter((request) => wanted.test(promptOf(request))).length;
  const held = new Promise((called) =>
    w.model.respondWith((request) => {
      if (pattern.test(promptOf(request)) && count(pattern) === 1) return new Promise(called);
      if (promptOf(request).startsWith("Acme"))
        return { text: JSON.stringify({ articles }), sources: [{ title: "x", url: URL }] };
    }),
  );
  await w.start();
  return { w, yahoo, held, count };
}

async function marketIsStored(w) {
  const db = new Database(`${w.cwd}/data/countersign.db`, { readonly: true });
  onTestFinished(() => void db.close());
  const stored = db.prepare("SELECT 1 FROM notes WHERE task LIKE 'market%' AND value LIKE '%sparkline%'");
  await expect.poll(() => stored.get(), { timeout: 30_000 }).toBeDefined();
}

async function crashAndApprove(w) {
  await w.kill();
  await w.start();
  await w.ben.click(await w.card(1), "Approve");
  return w.published();
}

const [SEARCH, CLASSIFY] = [/^Acme/, /^Company/];

test.each([
  ["after the market branch, during the search", SEARCH, [2, 1]],
  ["after the market branch and the search, while classifying", CLASSIFY, [1, 2]],
])("/research, killed %s, repeats only the call that was cut off", async (_, pattern, modelCalls) => {
  const { w, yahoo, held, count } = await holding(pattern);
  await w.ana.command(GENERAL, "/research ACME");
  await Promise.all([held, marketIsStored(w)]);
  const before = w.server;
  expect(await crashAndApprove(w)).toEqual([expect.stringMatching(/100\.00 USD.*25\.0x.*Acme recalls anvils/s)]);
  // One chart finds the name, and one is the history.
  expect([yahoo.count("chart"), yahoo.count("quoteSummary")]).toEqual([2, 1]);
  expect([count(SEARCH), count(CLASSIFY)]).toEqual(modelCalls);
  expect(before.stdout + before.stderr).not.toMatch(/yahoo-finance2|survey/i);
});

test("/brief, killed after the search, does not search again", async () => {
  const { w, held, count } = await holding(/^Brief on/);
  await w.ana.command(GENERAL, "/brief tidal power");
  await held;
  expect(await crashAndApprove(w)).toEqual([expect.stringContaining("https://example.com/overview")]);
  expect([count(/^Search for/), count(/^Brief on/)]).toEqual([1, 2]);
});
