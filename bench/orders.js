import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { Agent } from "node:http";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { sendCommand } from "./acks.js";
import { inTempDir, percentile, report } from "./measure.js";
import { QUICK } from "./options.js";
import { configure, MAIN, textOf, withServer } from "./server.js";

const ROWS = QUICK ? 4000 : 1_000_000;
const COMMAND_EVERY = 250;
/** Whichever process imports would die if its memory grew with the file. */
const HEAP = "--max-old-space-size=128";
const run = promisify(execFile);

/** A stride above 1 scatters the ids, which would be the slow case for the database if they were not sorted. */
export function sheet(rows, stride) {
  const lines = Array.from({ length: rows }, (_, n) => `ORD-${(n * stride) % rows},49.90,USD,0`);
  return ["order id,total,currency,refunded", ...lines].join("\n");
}

async function residentMb(pid) {
  return Number((await run("ps", ["-o", "rss=", "-p", String(pid)]).catch(() => ({ stdout: 0 }))).stdout) / 1024;
}

function timed(rows, route, { stride = 1, again = false } = {}) {
  return inTempDir((cwd) => {
    const content = sheet(rows, stride);
    writeFileSync(join(cwd, "orders.csv"), content);
    configure(cwd, { workflows: { refund: { review: { approvers: ["U0BEN"] } } } });
    return withServer({ cwd, args: [HEAP, MAIN, "start"] }, async (server) => {
      const { slack } = server;
      const cli = (...args) => server.node(HEAP, MAIN, "orders", ...args);
      const agent = new Agent({ keepAlive: true });

      async function throughSlack() {
        const channel = slack.directChannel("U0BEN");
        await slack.as("U0BEN").share(channel, "", { name: "orders.csv", content });
        while (!slack.messages(channel).some((message) => textOf(message).includes("Imported"))) await delay(100);
      }

      if (again) await cli("import", "orders.csv");
      const began = performance.now();
      const importing = route === "Slack" ? throughSlack() : cli("import", "orders.csv");
      const ended = importing.then(() => performance.now());
      const acks = [];
      let peak = 0;
      while (!(await Promise.race([ended, delay(COMMAND_EVERY)]))) {
        const sent = performance.now();
        await sendCommand(server.url, agent, slack.signingSecret, acks.length);
        acks.push(performance.now() - sent);
        peak = Math.max(peak, await residentMb(importing.child?.pid ?? server.pid));
      }
      assert.equal(JSON.parse((await cli("show", `ORD-${rows - 1}`)).stdout).total, 4990);
      const seconds = ((await ended) - began) / 1000;
      return { seconds, "peak MB": peak, "ack p50 ms": percentile(acks, 0.5), "slowest ack ms": Math.max(...acks) };
    });
  });
}

export async function orders() {
  report(`Importing ${ROWS} orders on a 128 MB heap, while /draft is typed every ${COMMAND_EVERY} ms`, {
    "a quarter of them, command line": await timed(ROWS / 4, "command line"),
    "command line": await timed(ROWS, "command line"),
    "sent in Slack": await timed(ROWS, "Slack"),
    "ids scattered": await timed(ROWS, "command line", { stride: 7919 }),
    "ids scattered, again": await timed(ROWS, "command line", { stride: 7919, again: true }),
  });
}
