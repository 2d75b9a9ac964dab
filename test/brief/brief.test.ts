import { StepError } from "countersign";
import { expect, test } from "vitest";
import { readInput } from "../../src/cli/rehearsal/input.js";
import brief from "../../workflows/brief/index.js";
import { countersign } from "../cli/support.js";
import { GENERAL, testSlack, textOf } from "../support/slack.js";

const STUDY = { title: "A *study*", url: "https://real.example/study" };
const CONSULTED = { title: "https://real.example/other", url: "https://real.example/other" };
const linksIn = (text) => text.match(/https?:\S+/g);

/** `/brief` in Slack, with a writer that names its tone and invents links. */
async function briefed(search, words = "tidal power") {
  let drafts = 0;
  const write = ({ messages }) =>
    `Take ${++drafts}, ${/Tone: (.*)/.exec(messages[1].content)[1]}. See [this](https://fake.example) and https://fake.example/2.`;
  const t = await testSlack({
    workflows: [brief],
    script: (request) => (request.agent === "searcher" ? search : write(request)),
  });
  await t.done(t.ana.command(GENERAL, `/brief ${words}`));
  return t;
}

test.each([
  ["tidal power", "tidal power", "neutral"],
  ["tidal power playful", "tidal power", "playful"],
  ["tidal power, friendly", "tidal power", "friendly"],
  ["business, casual", "business", "casual"],
  ["tidal power --tone like a pirate", "tidal power", "like a pirate"],
  ["black tie formal --tone witty", "black tie formal", "witty"],
  ...["formal", "business casual", "why meetings are formal", "carbon neutral", "formal or informal"].map((topic) => [
    topic,
    topic,
    "neutral",
  ]),
])("/brief %s", (words, topic, tone) => {
  expect(brief.graph.start.input.parse(readInput(brief.graph, words))).toEqual({ topic, tone });
});

test("through a revision and an edit, the only links are those that the search returned", async () => {
  const t = await briefed({ text: "Tides turn.", sources: [STUDY, CONSULTED, { title: "x", url: "javascript:1" }] });
  expect(linksIn(textOf(t.card()))).toEqual([STUDY.url]);
  await t.reply(t.ben, t.card(), "shorter");
  expect([linksIn(textOf(t.card())), textOf(t.card())]).toEqual([[STUDY.url], expect.stringContaining("Take 2")]);
  expect(JSON.stringify(t.model.requests.at(-1).messages)).toMatch(/Tides turn.*Take 1.*shorter/);
  await t.fillIn(t.ben, t.card(), "Edit", { Text: "My own words." });
  await t.click(t.ben, t.card(), "Approve");
  expect(t.published()).toEqual([
    expect.stringMatching(/^My own words\.\s+Sources\s+.*A \*study\*: https:\S+study\s*$/),
  ]);
});

test("if the answer cites nothing, the pages that the search consulted are listed", async () => {
  const t = await briefed({ text: "Tides turn.", sources: [CONSULTED] });
  expect(linksIn(textOf(t.card()))).toEqual([CONSULTED.url]);
});

test("with no sources, the card and the publication say so", async () => {
  const t = await briefed("Tides turn, says https://fake.example.");
  await t.click(t.ben, t.card(), "Approve");
  for (const text of [textOf(t.card()), ...t.published()]) {
    expect([text, linksIn(text)]).toEqual([expect.stringContaining("No sources."), null]);
  }
  expect(t.published()).toHaveLength(1);
});

test("a provider without web search is named as the cause", async () => {
  const t = await briefed(new StepError("no-hosted-tools", "None."));
  expect([textOf(t.card()), t.model.requests.length]).toEqual([expect.stringContaining("A brief needs web search"), 1]);
});

test("another tone is written from the same search, and stays through a revision", async () => {
  const t = await briefed({ text: "Tides turn.", sources: [STUDY] }, "tidal power formal");
  expect(textOf(t.card())).toContain("Take 1, formal");
  await t.fillIn(t.ana, t.card(), "Try another tone", { Tone: "like a pirate" });
  await t.reply(t.ben, t.card(), "shorter");
  await t.click(t.ben, t.card(), "Approve");
  expect(t.published()).toEqual([expect.stringMatching(/Take 3, like a pirate.*real\.example\/study/s)]);
  expect(t.model.requests.filter(({ agent }) => agent === "searcher")).toHaveLength(1);
});

test("countersign run goes from the command to the publication, with no key", async () => {
  const { code, stdout, stderr } = await countersign("run brief tidal power playful", { input: "approve\n" });
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { topic: "tidal power", tone: "playful" }]);
  expect(stderr).toMatch(/would be published.*Buckle up.*nothing was searched.*example\.com\/overview/s);
});
