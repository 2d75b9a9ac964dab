import { StepError } from "countersign";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import research from "../../workflows/research/index.js";
import { countersign, folderWith } from "../cli/support.js";
import { gate } from "../support/runtime.js";
import { GENERAL, testSlack, textOf } from "../support/slack.js";
import { article, cardOf, desk, flagsOf, found, READING } from "./support.js";
import { barsOf, yahooServer } from "./yahoo.js";

const linksIn = (run) => cardOf(run).body.match(/https?:[^\s>]+/g);
const BROKEN = new StepError("model-quota", "The model is out of credit.");

describe("news", () => {
  test("is inside the window, distinct, and only from pages that the search returned", async () => {
    const title = "Acme recalls its anvils after a long summer";
    const real = [
      article("edge", { date: "2030-06-12" }),
      article("recall", { title }),
      article("reprint", { title: `${title.toUpperCase()} | Example Times` }),
      article("again", { url: "https://www.news.example/recall/?utm_source=x#top" }),
      article("old", { date: "2030-06-11" }),
      article("future", { date: "2030-06-16" }),
      article("undated", { date: "" }),
      article("script", { url: "javascript:alert(1)" }),
    ];
    const returned = real.map(({ url }) => url).filter((url) => !url.includes("utm"));
    const t = await desk({ agents: { "news-searcher": found([article("invented"), ...real], returned) } });
    const run = await t.research({ days: 3 });
    expect(linksIn(run)).toEqual(["https://news.example/recall", "https://news.example/edge"]);
    expect(cardOf(run).body).toMatch(
      /summer\*\* \(negative\).*A setback.*matters: It costs.*news\.example, 2030-06-14/s,
    );
    expect(t.asked("news-searcher")[0].messages[1].content).toBe("Acme Corp. (ACME), from 2030-06-12 to 2030-06-15");
  });

  test("comes from Yahoo if the provider has no search, without what is about other companies", async () => {
    const t = await desk({
      news: [
        { title: "Acme *wins* [big](https://bad.example)", link: "https://news.example/wins", age: 1 },
        { title: "Rival", link: "https://news.example/rival", age: 1 },
        { title: "Acme of old", link: "https://news.example/old", age: 9 },
      ],
      agents: {
        "news-searcher": new StepError("no-hosted-tools", "None."),
        "news-classifier": (prompt) => ({ value: { ...READING, relevant: !prompt.includes("Rival") } }),
      },
    });
    const run = await t.research();
    expect(linksIn(run)).toEqual(["https://news.example/wins"]);
    expect(cardOf(run).body).toMatch(/Acme \\\*wins\\\* big.*Source: Wire, 2030-06-14/s);
  });

  test.each([{ text: "No.", finish: "refused" }, "Not JSON.", new StepError("model-request", "Refused.")])(
    "loses only the article that is classified as %j, and says so",
    async (failure) => {
      const classify = (prompt) => (/story a|story c/.test(prompt) ? { value: READING } : failure);
      const search = found([..."abc"].map((name) => article(name)));
      const run = await (await desk({ agents: { "news-searcher": search, "news-classifier": classify } })).research();
      expect(linksIn(run)).toEqual(["https://news.example/a", "https://news.example/c"]);
      expect(cardOf(run).body).toContain("1 of the articles found could not be classified");
    },
  );

  test("has failed if no article can be classified", async () => {
    const t = await desk({ agents: { "news-searcher": found([article("a")]), "news-classifier": BROKEN } });
    const run = await t.research();
    expect([cardOf(run).body, flagsOf(run)[0]]).toEqual([
      expect.stringContaining("News could not be fetched"),
      expect.stringContaining("out of credit"),
    ]);
  });

  test("is classified four at a time, at most eight, of which five are shown", async () => {
    const four = gate();
    let [active, most] = [0, 0];
    async function classify() {
      most = Math.max(most, ++active);
      if (active === 4) setImmediate(four.open);
      await four.pass();
      active--;
      return { value: READING };
    }
    const search = found([..."abcdefghij"].map((name) => article(name)));
    const t = await desk({ agents: { "news-searcher": search, "news-classifier": classify } });
    expect([linksIn(await t.research()).length, most, t.asked("news-classifier").length]).toEqual([5, 4, 8]);
  });
});

test("each version is checked, keeps its figures, and is published as it was shown", async () => {
  const reporter = "It closed at $100 and rose 77%, [says one](https://invented.example). A strong buy.";
  const t = await desk({ agents: { reporter, "news-searcher": found([article("a")]) } });
  const answer = (run, response) => t.respond(run.requests[0].id, response);
  const first = await t.research();
  expect(flagsOf(first)).toEqual(["⚠️ Not in the data: “77%”", "⚠️ Reads as a recommendation: “A strong buy”"]);
  expect(cardOf(first).title).toContain("flagged");
  expect(linksIn(first)).toEqual(["https://news.example/a"]);

  const edit = first.requests[0].subject.news.replace("A setback", "It lost $9m");
  const edited = await answer(first, { decision: "edit", text: `Sales fell 3%.\n\n${edit}` });
  expect(flagsOf(edited)).toEqual(["⚠️ Not in the data: “3%”, “$9m”"]);

  t.replies.reporter = "| P/E | 2.0x |\n```";
  const revised = await answer(edited, { decision: "revise", feedback: "Lower the P/E" });
  expect(flagsOf(revised)).toEqual(["⚠️ Not in the data: “2.0x”, “$9m”"]);
  expect(t.asked("reporter")[1].messages[2].content).toBe("Sales fell 3%.");

  const last = await answer(revised, { decision: "edit", text: "Revenue grew 12%." });
  expect(flagsOf(last)).toEqual([expect.stringMatching(/^Checks: no unsupported/)]);
  const figures = cardOf(first).body.split("It closed")[0];
  expect(figures).toContain("| P/E | 25.0x |");
  expect([edited, revised, last].map((run) => cardOf(run).body.startsWith(figures))).toEqual([true, true, true]);

  const calls = t.yahoo.calls.length;
  await answer(last, { decision: "approve" });
  expect([t.published, t.yahoo.calls.length]).toEqual([[{ channel: "C0NEWS", body: cardOf(last).body }], calls]);
});

describe("a failure is said on the card and in the publication", () => {
  test.each([
    [
      "market data",
      { chart: 503 },
      found([article("a")]),
      /Market data could not be fetched.*Acme story a/s,
      "HTTP 503",
    ],
    ["news", {}, BROKEN, /News could not be fetched.*100\.00 USD/s, "out of credit"],
    [
      "accounts",
      { quoteSummary: 429 },
      found([]),
      /accounts could not be fetched.*100\.00 USD.*P\/E \| n\/a/s,
      "Checks",
    ],
  ])("of %s", async (_, failing, search, notice, reason) => {
    const t = await desk({ agents: { "news-searcher": search } });
    t.yahoo.failing = failing;
    const run = await t.research();
    await t.respond(run.requests[0].id, { decision: "approve" });
    expect([cardOf(run).body, t.published[0].body]).toEqual([expect.stringMatching(notice), cardOf(run).body]);
    expect(flagsOf(run)[0]).toContain(reason);
  });

  test("of a Yahoo that takes too long", async () => {
    const timeout = vi.spyOn(AbortSignal, "timeout").mockImplementation(() => AbortSignal.abort());
    onTestFinished(() => timeout.mockRestore());
    expect(flagsOf(await (await desk()).research())[0]).toContain("did not answer in time");
  });

  test("of a ticker without any price", async () => {
    expect(flagsOf(await (await desk({ bars: [] })).research())[0]).toContain("no closing price");
  });
});

test("with both branches failed the run stalls, and Retry fetches again", async () => {
  const t = await desk({ agents: { "news-searcher": BROKEN } });
  t.yahoo.failing = { chart: 503 };
  const { id, stall } = await t.research();
  expect([stall.message, t.asked("reporter")]).toEqual([expect.stringMatching(/Neither.*503.*out of credit/), []]);
  [t.yahoo.failing, t.replies["news-searcher"]] = [{}, found([article("a")])];
  await t.runtime.retry(id, { by: "requester" });
  expect(cardOf(await t.runtime.settled(id)).body).toMatch(/100\.00 USD.*Acme story a/s);
});

test("in Slack, an unknown ticker gets a word to the requester and costs no model call", async () => {
  const { url } = await yahooServer();
  const t = await testSlack({ workflows: [research], own: { yahooUrl: url } });
  await t.done(t.ana.command(GENERAL, "/research $nope 30"));
  expect(t.directMessages(t.ana).map(textOf)).toEqual([expect.stringContaining("knows no ticker NOPE")]);
  expect([t.cards(), t.model.requests, (await t.run()).status]).toEqual([[], [], "completed"]);
});

test("in Slack, a note of the usual length is whole on its card", async () => {
  const { url } = await yahooServer({ bars: barsOf(Array(260).fill(100), Date.parse("2030-01-07")) });
  const words = (count) => Array(count).fill("words").join(" ");
  const long = (name) => article(`${name}-${"x".repeat(60)}`, { date: "2030-01-06" });
  const replies = {
    "news-searcher": found([..."abcde"].map(long)),
    "news-classifier": { value: { ...READING, summary: words(22), whyItMatters: words(18) } },
    reporter: `${words(100)}\n\n${words(100)} 77%`,
  };
  const t = await testSlack({ workflows: [research], own: { yahooUrl: url }, script: ({ agent }) => replies[agent] });
  await t.done(t.ana.command(GENERAL, "/research ACME"));
  expect(textOf(t.card())).toMatch(/Not in the data.*77%.*100\.00 USD.*story e.*not investment advice/s);
});

test("a rehearsal asks neither Yahoo nor the web", async () => {
  const t = await desk({ rehearsal: true });
  expect(cardOf(await t.research()).body).toContain("A made-up company");
  expect([t.yahoo.calls, t.asked("news-searcher")]).toEqual([[], []]);
});

test("countersign run goes from the command to the publication, with no key", async () => {
  const { url, calls } = await yahooServer();
  const cwd = folderWith({ "countersign.yml": `workflows: { research: { yahooUrl: "${url}" } }` });
  const { code, stdout, stderr } = await countersign("run research AAPL 30", { cwd, input: "shorter\napprove\n" });
  const [, from, to] = /## News, (\S+) to (\S+)/.exec(JSON.parse(stdout).text);
  expect([code, calls, (Date.parse(to) - Date.parse(from)) / 86_400_000]).toEqual([0, [], 30]);
  expect(stderr).toMatch(/would be published.*A made-up company.*Last adjusted close.*Shorter.*example\.com\/order/s);
  expect(stderr).not.toMatch(/⚠|n\/a/);
});

test.each([
  ["AAPL MSFT", "write one symbol"],
  ["../v1/x", "write one symbol"],
  ["AAPL 400", "Days is not valid"],
])("%s is refused", async (words, problem) => {
  expect((await countersign(`run research ${words}`)).stderr).toContain(problem);
});
