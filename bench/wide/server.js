import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { configure, installAnnounce, seen, textOf, withServer } from "../server.js";
import { client, install, job, newToken, watching } from "./harness.js";
import { startTalker, TOKEN } from "./model.js";
import { article, LAST_WORDS, ticket } from "./texts.js";

const CHANNEL = "C0GENERAL";

/** Gives `work` a client of a new server, and watches the server meanwhile. */
function served(trial, work, options) {
  return withServer({ cwd: trial.cwd, ...options }, async (server) => {
    const api = client(server, await newToken(trial));
    return watching(server, trial, () => work(api, server));
  });
}

/** Asks for a review, reads it back, and waits until its card is there. */
const longReview = (askAndRead) => (trial) => {
  configure(trial.cwd, { workflows: { approval: { review: { channel: CHANNEL } } } });
  const body = article(trial.size);
  return served(trial, async ({ json }, { slack }) => {
    assert.equal((await askAndRead(json, { title: "A long one", body })).body, body);
    await seen(slack, "the card", () => slack.calls.some(({ method }) => method === "chat.postMessage"));
  });
};

const overHttp = async (json, review) => json(`/api/v1/reviews/${(await json("/api/v1/reviews", review)).id}`);

async function overMcp(json, review) {
  const call = async (name, given) =>
    (await json("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: given } })).result
      .structuredContent;
  return call("wait_for_approval", { id: (await call("request_approval", review)).id, seconds: 0 });
}

/** A submitted text is searched for the house rules' phrases when its review opens. */
function houseRules(trial) {
  const rules = { bannedPhrases: ["risk-free", LAST_WORDS], disclaimers: ["Terms apply."] };
  configure(trial.cwd, { workflows: { draft: { review: { channel: CHANNEL }, ...rules } } });
  const input = { topic: "A long one", text: article(trial.size) };
  return served(trial, async ({ json }, { slack }) => {
    await json("/api/v1/runs", { workflow: "draft", input });
    const thread = () => slack.messages(CHANNEL).flatMap(({ ts }) => slack.thread(CHANNEL, ts));
    await seen(slack, "the breach", () => thread().some((post) => textOf(post).includes("Banned phrase")));
  });
}

function redaction(trial) {
  configure(trial.cwd, { workflows: { refund: { review: { channel: CHANNEL, approvers: ["U0BEN"] } } } });
  return served(trial, async ({ json }) => {
    const { id } = await json("/api/v1/runs", { workflow: "refund", input: ticket(trial.size) });
    while ((await json(`/api/v1/runs/${id}`)).status === "running") await delay(50);
    assert.match(JSON.stringify(await json(`/console/api/runs/${id}/steps`)), /\[email\]/);
  });
}

const streaming = (work) => (trial) => {
  install(trial, "stream");
  configure(trial.cwd, { workflows: { stream: { review: { channel: CHANNEL } } } });
  return served(trial, (api) => work(api, trial.size), { startModel: startTalker });
};

async function runEvents({ json, send }, size) {
  const { id } = await json("/api/v1/runs", { workflow: "stream", input: size });
  const events = await (await send(`/api/v1/runs/${id}/events`)).text();
  assert.ok(events.includes("event: text") && events.includes("event: run.completed"));
  assert.deepEqual((await json(`/api/v1/runs/${id}`)).outputs, [size * TOKEN.length]);
}

async function consoleChat({ send }, size) {
  const response = await send("/console/api/workflows/stream/chat", {
    agent: "talker",
    messages: `Say ${size} words.`,
  });
  assert.ok((await response.text()).includes(TOKEN.repeat(size)));
}

/** All that the console asks for to show a run. */
async function runPage(trial) {
  installAnnounce(trial.cwd);
  await job("reviseOnly", trial);
  return served(trial, async ({ json }) => {
    const [{ id }] = (await json("/api/v1/runs")).runs;
    const versions = await json(`/console/api/runs/${id}/versions`);
    assert.equal(versions.length, trial.size + 1);
    await json(`/console/api/runs/${id}/versions/${versions.at(-1).ordinal}`);
    await json(`/api/v1/runs/${id}`);
    await json(`/api/v1/runs/${id}/checkpoints`);
    for (let page = { until: 0 }; !page.isLast; )
      page = await json(`/console/api/runs/${id}/steps?after=${page.until}`);
  });
}

/** Watched from the moment that the server is ready until no run is left running. */
async function restart(trial) {
  install(trial, "interrupted");
  await job("interrupt", trial);
  const token = await newToken(trial);
  return withServer({ cwd: trial.cwd }, async (server) => {
    const { json } = client(server, token);
    const figures = await watching(server, trial, async () => {
      while ((await json("/api/v1/runs?status=running&limit=1")).runs.length > 0) await delay(100);
    });
    assert.deepEqual((await json("/api/v1/runs?status=stalled")).runs, []);
    return figures;
  });
}

export const SERVER = {
  "review-api": { sizes: [50_000, 500_000], unit: "characters", run: longReview(overHttp) },
  "review-mcp": { sizes: [50_000, 500_000], unit: "characters", run: longReview(overMcp) },
  "house-rules": { sizes: [50_000, 500_000], unit: "characters", run: houseRules },
  "redact-api": { sizes: [2000, 20_000], unit: "characters", run: redaction },
  "stream-sse": { sizes: [10_000, 100_000], unit: "tokens", run: streaming(runEvents) },
  "stream-console": { sizes: [10_000, 100_000], unit: "tokens", run: streaming(consoleChat) },
  "run-page": { sizes: [20, 200], unit: "revisions", run: runPage },
  restart: { sizes: [1000, 10_000], unit: "runs in mid-step", run: restart },
};
