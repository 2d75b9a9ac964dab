import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { parse } from "yaml";
import { startSampleModel } from "../../src/sandbox/model/index.js";
import { BOT_USER_ID } from "../../src/sandbox/slack/identity.js";
import { startSlackStandIn } from "../../src/sandbox/slack/index.js";
import { localStripe } from "../support/stripe.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const MAIN = `${ROOT}dist/src/cli/main.js`;
const SCORE = { clarity: 90, completeness: 90, accuracy: 90, structure: 90, overall: 90, feedback: "Good." };
const SLOWEST_ANSWER_MS = 60;

export const between = (least, most) => least + Math.random() * (most - least);
export const oneOf = (choices) => choices[Math.floor(between(0, choices.length))];

/** Slack, a model and Stripe, which outlive the app's processes. Each team has a channel and people of its own. */
export async function startWorld({ teams: count, database, rateLimits }) {
  const teams = Array.from({ length: count }, (_, team) => {
    const people = (role, length) => Array.from({ length }, (_, n) => `U${team}${role}${n}`);
    return { channel: `C0TEAM${team}`, requesters: people("ASKS", 6), approvers: people("SIGNS", 2) };
  });
  const slack = await startSlackStandIn({
    manifest: parse(readFileSync(`${ROOT}manifest.yml`, "utf8")),
    workspace: workspaceOf(teams),
    rateLimits,
  });
  const cwd = mkdtempSync(join(tmpdir(), "countersign-endurance-"));
  const review = { approvers: ["S0APPROVERS"] };
  writeFileSync(join(cwd, "countersign.yml"), JSON.stringify({ workflows: { draft: { review }, refund: { review } } }));

  let lastCallAt = 0;
  const slowly = () => {
    lastCallAt = Date.now();
    return delay(between(0, SLOWEST_ANSWER_MS));
  };
  const model = await startSampleModel();
  let takes = 0;
  model.respondWith(async ({ messages, response_format }) => {
    await slowly();
    const [, job] = /Topic: (job\d+)/.exec(JSON.stringify(messages)) ?? [];
    if (job) await world.beforeWriting(job);
    if (job) return response_format ? JSON.stringify(SCORE) : `Take ${++takes} of ${job}.`;
  });
  const stripeServer = createServer();
  const stripe = await localStripe(Date.now, async (app) => {
    await once(stripeServer.on("request", app).listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${stripeServer.address().port}`;
  });
  stripe.before = slowly;

  const env = {
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: model.apiKey,
    ...stripe.env,
    DATABASE_URL: database ?? join(cwd, "countersign.db"),
    PORT: "0",
  };
  const servers = new Set();
  /** Every error that any of the processes has logged, and every end that nobody asked for. */
  const complaints = [];

  function startServer(nodeOptions = [], changed = {}) {
    const stdio = ["ignore", "pipe", "inherit", "ipc"];
    const child = spawn(process.execPath, [...nodeOptions, MAIN, "start"], { cwd, env: { ...env, ...changed }, stdio });
    const ended = once(child, "close").then(([code]) => {
      servers.delete(server);
      if (!child.killed) complaints.push(`A server ended by itself, with code ${code}.`);
    });
    const listening = new Promise((resolve) => {
      createInterface({ input: child.stdout }).on("line", (line) => {
        if (line.includes('"msg":"Listening"')) server.url = JSON.parse(line).url;
        if (line.includes('"msg":"Ready"')) resolve(true);
        if (/^\{"level":[56]0/.test(line)) complaints.push(line);
      });
    });
    const server = {
      child,
      url: undefined,
      /** False if it ended first. */
      ready: Promise.race([listening, ended.then(() => false)]),
      kill() {
        child.kill("SIGKILL");
        return ended;
      },
    };
    servers.add(server);
    return server;
  }

  const world = {
    /** The model's answer for this job waits for what this returns. */
    beforeWriting: (_job) => {},
    env,
    teams,
    slack,
    stripe,
    complaints,
    /** The runs that had to be retried. */
    parked: new Set(),
    database: env.DATABASE_URL,
    startServer,
    /** Whether the app has called Slack, the model or Stripe in the last tenth of a second. */
    isBusy: () => Date.now() - Math.max(lastCallAt, slack.calls.at(-1)?.at ?? 0) < 100,
    async cli(line) {
      const command = [MAIN, ...line.split(" ")];
      return (await promisify(execFile)(process.execPath, command, { cwd, env, maxBuffer: 2 ** 29 })).stdout;
    },
    async close() {
      await Promise.all([...servers].map((server) => server.kill()));
      stripeServer.close();
      stripeServer.closeAllConnections();
      await Promise.all([slack.close(), model.close()]);
      rmSync(cwd, { recursive: true, force: true });
    },
  };
  return world;
}

function workspaceOf(teams) {
  const membersOf = ({ requesters, approvers }) => [...requesters, ...approvers];
  return {
    users: teams.flatMap(membersOf).map((id) => ({ id, name: id.toLowerCase() })),
    groups: [{ id: "S0APPROVERS", handle: "approvers", users: teams.flatMap(({ approvers }) => approvers) }],
    channels: teams.map((team) => ({
      id: team.channel,
      name: team.channel.toLowerCase(),
      members: [BOT_USER_ID, ...membersOf(team)],
    })),
  };
}
