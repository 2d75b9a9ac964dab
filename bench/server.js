import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { parse } from "yaml";
// These two play Slack and the model. Countersign itself is reached only through its command line and its port.
import { startSampleModel } from "../dist/src/sandbox/model/index.js";
import { startSlackStandIn } from "../dist/src/sandbox/slack/index.js";
import { median } from "./measure.js";
import { file, measuredNode, startNode } from "./node.js";

export { buttonsOf, textOf } from "../dist/src/sandbox/slack/index.js";

export const MAIN = file("../dist/src/cli/main.js");
export const databaseIn = (dir) => join(dir, "data/countersign.db");
const manifest = parse(readFileSync(file("../manifest.yml"), "utf8"));

/** One person starts every run, so the limit on that is lifted. */
export function configure(dir, config = {}) {
  writeFileSync(join(dir, "countersign.yml"), JSON.stringify({ limits: { startsPerMinute: 1_000_000 }, ...config }));
}

/** Makes `dir` an app's folder, with the workflow of the cycle among its own. */
export function installAnnounce(dir, config) {
  mkdirSync(join(dir, "workflows"));
  const source = readFileSync(file("sides/announce.js"), "utf8");
  writeFileSync(join(dir, "workflows/announce.js"), source.replace("../work.js", "./_work.js"));
  writeFileSync(join(dir, "workflows/_work.js"), readFileSync(file("work.js")));
  configure(dir, config);
}

/** Gives `work` a server that runs in `cwd`, with a Slack and a model of its own. It is killed outright afterwards. */
export async function withServer(
  { cwd, mode = "http", args = [MAIN, "start"], database, stateFile, paced = true, startModel = startSampleModel },
  work,
) {
  const [slack, model] = await Promise.all([
    startSlackStandIn({ manifest, stateFile, rateLimits: paced }),
    startModel(),
  ]);
  const env = {
    SLACK_BOT_TOKEN: slack.botToken,
    ...(mode === "http" ? { SLACK_SIGNING_SECRET: slack.signingSecret } : { SLACK_APP_TOKEN: slack.appToken }),
    SLACK_API_URL: slack.apiUrl,
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: model.apiKey,
    HOST: "127.0.0.1",
    PORT: "0",
    DATABASE_URL: database,
  };
  const began = performance.now();
  const loaded = [import.meta.resolve("./probe.js"), ...(paced ? [] : [import.meta.resolve("./unpaced.js")])];
  const server = startNode([...loaded.flatMap((url) => ["--import", url]), ...args], { cwd, env, stdout: "pipe" });
  try {
    const url = await ready(server.child.stdout);
    const startUpMs = performance.now() - began;
    if (mode === "http") slack.deliverTo(`${url}/slack/events`);
    const { program, flags } = measuredNode();
    const node = (...args) => promisify(execFile)(program, [...flags, ...args], { cwd, env });
    return await work({ url, slack, model, startUpMs, node, pid: server.child.pid, usage: server.ask });
  } finally {
    await server.stop();
    await Promise.all([slack.close(), model.close()]);
  }
}

async function ready(stdout) {
  let url;
  for await (const line of createInterface({ input: stdout })) {
    const entry = JSON.parse(line);
    url ??= entry.url;
    if (entry.msg !== "Ready") continue;
    setImmediate(() => stdout.resume());
    return url;
  }
  throw new Error("The server ended before it was ready.");
}

/** The share of a core in the median second, which leaves out the collection of start-up's garbage. */
export async function idleCpuPercent({ usage }, seconds) {
  const samples = [];
  for (let before = await usage(); samples.length < seconds; ) {
    await delay(1000);
    const after = await usage();
    samples.push((after.cpuMs - before.cpuMs) / 10);
    before = after;
  }
  return median(samples);
}

/** Waits for something in the stand-in, and fails if it does not come. */
export function seen(slack, what, read, patience = 30_000) {
  const late = delay(patience, undefined, { ref: false }).then(() => {
    throw new Error(`Slack never showed ${what}.`);
  });
  return Promise.race([slack.until(read), late]);
}
