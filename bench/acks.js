import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import Sqlite from "better-sqlite3";
import { parse } from "yaml";
import { startSampleModel } from "../dist/src/sandbox/model/index.js";
import { startSlackStandIn } from "../dist/src/sandbox/slack/index.js";
import { closedLoop, inTempDir, interleaved, percentile, report } from "./measure.js";

const SENDERS = 50;
const WARM_UP = 500;
const COMMANDS = 3000;
const file = (path) => fileURLToPath(new URL(path, import.meta.url));

export const manifest = parse(readFileSync(file("../manifest.yml"), "utf8"));

export function httpModeEnv(slack, model) {
  return {
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_SIGNING_SECRET: slack.signingSecret,
    SLACK_API_URL: slack.apiUrl,
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: model.apiKey,
    HOST: "127.0.0.1",
    PORT: "0",
  };
}

export async function startServer(args, cwd, env) {
  const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  let url;
  for await (const line of createInterface({ input: child.stdout })) {
    const entry = JSON.parse(line);
    url ??= entry.url;
    if (entry.msg === "Ready") break;
  }
  child.stdout.resume();
  return { url, pid: child.pid, stop: () => child.kill("SIGKILL") && once(child, "exit") };
}

export function sendCommand(url, agent, secret, n) {
  const fields = { command: "/draft", text: `topic ${n}`, user_id: "U0ANA", team_id: "T0", channel_id: "C0GENERAL" };
  const body = new URLSearchParams({ ...fields, trigger_id: `trigger-${n}`, response_url: `${url}/unused` }).toString();
  const time = Math.floor(Date.now() / 1000);
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    "x-slack-request-timestamp": time,
    "x-slack-signature": `v0=${createHmac("sha256", secret).update(`v0:${time}:${body}`).digest("hex")}`,
  };
  return new Promise((resolve, reject) => {
    const answered = (response) =>
      response
        .resume()
        .on("end", response.statusCode === 200 ? resolve : () => reject(new Error(`HTTP ${response.statusCode}`)));
    request(`${url}/slack/events`, { method: "POST", headers, agent }, answered).on("error", reject).end(body);
  });
}

function timed(args, { stores }) {
  return inTempDir(async (dir) => {
    const [slack, model] = await Promise.all([startSlackStandIn({ manifest }), startSampleModel()]);
    // One person sends every command.
    writeFileSync(join(dir, "countersign.yml"), "limits: { startsPerMinute: 1000000 }\n");
    const server = await startServer(args, dir, httpModeEnv(slack, model));
    const agent = new Agent({ keepAlive: true });
    const send = (n) => sendCommand(server.url, agent, slack.signingSecret, n);
    try {
      await closedLoop(WARM_UP, SENDERS, (n) => send(COMMANDS + n));
      const { rate, times } = await closedLoop(COMMANDS, SENDERS, send);
      return { "acks/s": rate, "p50 ms": percentile(times, 0.5), "p99 ms": percentile(times, 0.99) };
    } finally {
      await server.stop();
      agent.destroy();
      await Promise.all([slack.close(), model.close()]);
      if (stores) assertAllStored(join(dir, "data/countersign.db"));
    }
  });
}

/** The server was killed outright, so this holds only if every command was on disk before its ack. */
function assertAllStored(path) {
  const db = new Sqlite(path);
  assert.equal(db.prepare("SELECT count(*) FROM inbox").pluck().get(), WARM_UP + COMMANDS);
  db.close();
}

export async function acks() {
  const sides = await interleaved({
    Countersign: () => timed([file("../dist/src/cli/main.js"), "start"], { stores: true }),
    "Bare Bolt": () => timed([file("bare-bolt.js")], { stores: false }),
  });
  report(`Acks of /draft in HTTP mode, ${SENDERS} senders at once, while the drafts are being written`, sides);
}
