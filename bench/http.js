import assert from "node:assert/strict";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { apiApp } from "../dist/src/http/app.js";
import { serve } from "../dist/src/http/server.js";
import { createToken } from "../dist/src/http/tokens.js";
import { draftRun } from "../dist/src/runtime/control.js";
import { Engine } from "../dist/src/runtime/engine.js";
import { Runtime } from "../dist/src/runtime/runtime.js";
import { openSqlite } from "../dist/src/store/sqlite.js";
import approval from "../dist/workflows/approval/index.js";
import { closedLoop, draftText, inTempDir, percentile, report } from "./measure.js";

const RUNS = 100_000;
const POLLS = 1000;

/** The client shares the server's process and core. Cards are left in the outbox. */
async function openApi(path) {
  const settings = { approval: { review: { channel: "C0GENERAL" } } };
  const engine = new Engine(openSqlite(path, "driver"), {
    workflows: [approval],
    settings,
    limits: { startsPerMinute: 1_000_000 },
  });
  const app = apiApp({ engine, closing: new AbortController().signal, stalledAfter: 0, env: {}, version: "0" });
  await engine.drive();
  const server = await serve({ host: "127.0.0.1", port: 0 }, app);
  const agent = new Agent({ keepAlive: true });
  async function caller(name, scopes) {
    const authorization = `Bearer ${await createToken(engine, name, scopes, "bench")}`;
    return async (path, body, key) => {
      const headers = { authorization, ...(key && { "idempotency-key": key }) };
      const response = await new Promise((resolve, reject) =>
        request(`${server.url}/api/v1${path}`, { method: body ? "POST" : "GET", headers, agent }, resolve)
          .on("error", reject)
          .end(body && JSON.stringify(body)),
      );
      assert.ok(response.statusCode < 300);
      return json(response);
    };
  }
  return { engine, caller, close: () => server.close().then(() => engine.close(0)) };
}

async function timed(count, width, job) {
  const { rate, times } = await closedLoop(count, width, job);
  return { "per second": rate, "median ms": percentile(times, 0.5), "p99 ms": percentile(times, 0.99) };
}

async function longPolls(engine, call, ids) {
  const polls = [];
  for (const id of ids) {
    polls.push(call(`/reviews/${id}?wait=120`));
    if (polls.length % 100 === 0) await delay(100);
  }
  await delay(2000);
  const before = process.cpuUsage();
  await delay(3000);
  const { user, system } = process.cpuUsage(before);
  const runtime = new Runtime(engine);
  const { times } = await closedLoop(ids.length, 1, async (n) => {
    await runtime.respond(`${ids[n]}.1`, { decision: "approve", by: "U0BEN" });
    assert.equal((await polls[n]).status, "approved");
  });
  return {
    "CPU % while waiting": (user + system) / 30_000,
    "approval to answer, median ms": percentile(times, 0.5),
    "p99 ms": percentile(times, 0.99),
  };
}

export function http() {
  return inTempDir(async (dir) => {
    const { engine, caller, close } = await openApi(join(dir, "runs.db"));
    const [ci, admin] = [await caller("ci", ["reviews", "runs"]), await caller("root", ["admin"])];
    const ids = [];
    const ask = (prefix) => async (n) =>
      ids.push((await ci("/reviews", { title: "Deploy?", body: draftText(n, 1) }, prefix + n)).id);
    // The token's runs are the oldest, so a list that went through others' would be slow.
    await closedLoop(POLLS, 8, ask("early "));
    await closedLoop(RUNS - POLLS, 256, async (n) =>
      engine.ledger.commit(await draftRun(engine, "approval", { title: `Run ${n}`, body: "" }, { by: "token:other" })),
    );
    report(`The HTTP API, with ${RUNS} runs waiting`, {
      "read a run": await timed(2000, 1, (n) => ci(`/runs/${ids[n % POLLS]}`)),
      "list 50 of a token's": await timed(500, 1, () => ci("/runs")),
      "the same, by status and workflow": await timed(500, 1, () => ci("/runs?status=waiting&workflow=approval")),
      "list 50 of all": await timed(500, 1, () => admin("/runs")),
      "the same, stalled": await timed(100, 1, () => admin("/runs?stalled=true")),
      "the same, with filters that match none": await timed(20, 1, () => admin("/runs?status=waiting&workflow=none")),
      "ask, with a key": await timed(1000, 1, ask("alone ")),
      "ask, 32 at a time": await timed(3000, 32, ask("together ")),
    });
    report(`${POLLS} long-polls`, { "each on its own review": await longPolls(engine, ci, ids.slice(0, POLLS)) });
    await close();
  });
}
