import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { startPostgres } from "../scripts/postgres.js";
import { caller } from "./caller.js";
import { withPostgres } from "./databases.js";
import { closedLoop, inTempDir, interleaved, report } from "./measure.js";
import { QUICK } from "./options.js";
import { configure, withServer } from "./server.js";
import { atLeast } from "./targets.js";

const LATENCY_MS = 400;
const MODEL_CALLS = 2;
/** For each replica, so that both sides work for as long, and starting and finishing weigh the same. */
const RUNS = QUICK ? 8 : 30;

const WORKFLOW = `
import { agent, executor, workflow } from "countersign";
import { z } from "zod";

const writer = agent({ name: "writer", instructions: "Sum this up." });
const run = async (text, ctx) => ctx.output((await ctx.ask(writer, text)).text);
export default workflow({ name: "summary", start: executor({ id: "write", input: z.string(), run }) }).build();
`;

function withServers(count, options, work, servers = []) {
  if (servers.length === count) return work(servers);
  return withServer(options, (server) => withServers(count, options, work, [...servers, server]));
}

/** Gives `work` a way to time a batch. Every run is started on the first replica, so only the queue spreads them. */
function withReplicas(count, { cwd, postgres }, work) {
  const measure = async (servers) => {
    const call = await caller(servers[0], "bench", "runs");
    for (const { model } of servers)
      model.respondWith(({ messages }) => delay(LATENCY_MS, `Summary of ${messages.at(-1).content}`));
    await batch(servers, call, 2 * MODEL_CALLS * count);
    return work(() => batch(servers, call, RUNS * count));
  };
  return withPostgres(postgres, (database) => withServers(count, { cwd, database }, measure), `bench${count}`);
}

async function batch(servers, call, runs) {
  const before = servers.map(({ model }) => model.requests.length);
  const ids = [];
  const began = performance.now();
  await closedLoop(runs, 4, async (n) => {
    ids[n] = (await call("/runs", { workflow: "summary", input: `text ${n}` })).id;
  });
  while ((await call("/runs?status=running&limit=1")).runs.length > 0) await delay(50);
  const seconds = (performance.now() - began) / 1000;

  for (const [n, id] of ids.entries()) assert.deepEqual((await call(`/runs/${id}`)).outputs, [`Summary of text ${n}`]);
  const calls = servers.map(({ model }, index) => model.requests.length - before[index]);
  assert.equal(
    calls.reduce((sum, each) => sum + each),
    runs,
  );
  return {
    "runs/s": runs / seconds,
    "the model allows": (servers.length * MODEL_CALLS * 1000) / LATENCY_MS,
    "busiest replica's share": Math.max(...calls) / runs,
  };
}

export async function replicas() {
  const postgres = await startPostgres({ max_connections: 200 });
  const sides = await inTempDir((cwd) => {
    mkdirSync(join(cwd, "workflows"));
    writeFileSync(join(cwd, "workflows/summary.js"), WORKFLOW);
    configure(cwd, {
      limits: { startsPerMinute: 1_000_000, modelCalls: MODEL_CALLS },
      workflows: { summary: { review: { channel: "C0GENERAL" } } },
    });
    const home = { cwd, postgres };
    return withReplicas(1, home, (one) => withReplicas(3, home, (three) => interleaved({ one, three })));
  }).finally(postgres.remove);
  report(
    `Replicas on PostgreSQL: each has ${RUNS} runs of one ${LATENCY_MS} ms model call, and makes ${MODEL_CALLS} at a time`,
    sides,
  );
  return [atLeast("Three replicas, against one", 2.5, "×", sides.three["runs/s"] / sides.one["runs/s"])];
}
