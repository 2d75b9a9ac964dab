import { fakeClock, scriptedModel, testWorkflow } from "countersign/testing";
import { onTestFinished } from "vitest";
import research from "../../workflows/research/index.js";
import { NOW, yahooServer } from "./yahoo.js";

export const READING = { relevant: true, sentiment: "negative", summary: "A setback.", whyItMatters: "It costs." };

export const article = (name, more = {}) => ({
  title: `Acme story ${name}`,
  url: `https://news.example/${name}`,
  date: "2030-06-14",
  excerpt: "",
  ...more,
});

/** A search that names these articles, and really returned `urls`. */
export const found = (articles, urls = articles.map(({ url }) => url)) => ({
  value: { articles },
  sources: urls.map((url) => ({ title: url, url })),
});

/** The workflow against a local Yahoo. `agents` has each agent's reply, or a function that gives it. */
export async function desk({ agents = {}, now = NOW, rehearsal = false, ...data } = {}) {
  const yahoo = await yahooServer(data);
  const replies = { "news-searcher": found([]), "news-classifier": { value: READING }, reporter: "A note.", ...agents };
  const model = scriptedModel((request) => {
    const reply = replies[request.agent];
    return typeof reply === "function" ? reply(request.messages.at(-1).content) : reply;
  });
  const t = await testWorkflow(research, {
    model,
    rehearsal,
    clock: fakeClock({ start: new Date(now) }),
    settings: { research: { yahooUrl: yahoo.url, publish: { channel: "C0NEWS" } } },
  });
  onTestFinished(t.close);
  const asked = (name) => model.requests.filter(({ agent }) => agent === name);
  return Object.assign(t, { yahoo, replies, asked, research: (input = {}) => t.start({ ticker: "acme", ...input }) });
}

export const cardOf = (run) => run.requests[0].view;
export const flagsOf = (run) => cardOf(run).fields.map(({ label, value }) => `${label}: ${value}`);
