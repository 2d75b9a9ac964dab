import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { caller } from "./caller.js";
import { closedLoop, inTempDir, percentile, report } from "./measure.js";
import { QUICK } from "./options.js";
import { databaseIn, idleCpuPercent, installAnnounce, withServer } from "./server.js";
import { withSide } from "./sides/index.js";
import { draftText } from "./work.js";

const RUNS = QUICK ? 1000 : 100_000;
const CALLS = QUICK ? 100 : 1000;

async function timed(count, width, job) {
  const { rate, times } = await closedLoop(count, width, job);
  return { "per second": rate, "median ms": percentile(times, 0.5), "p99 ms": percentile(times, 0.99) };
}

/** No token can approve, so a cancellation ends each wait. */
async function longPolls(server, call, ids) {
  const polls = [];
  for (const id of ids) {
    polls.push(call(`/reviews/${id}?wait=120`));
    if (polls.length % 100 === 0) await delay(100);
  }
  const cpu = await idleCpuPercent(server, QUICK ? 1 : 5);
  const answers = await timed(ids.length, 1, async (n) => {
    await call(`/reviews/${ids[n]}/cancel`, {});
    assert.equal((await polls[n]).status, "cancelled");
  });
  return { ...answers, "CPU % while waiting": cpu };
}

export function http() {
  return inTempDir(async (cwd) => {
    installAnnounce(cwd, { workflows: { approval: { review: { channel: "C0GENERAL" } } } });
    // One token's runs are the oldest, so a list that went through others' would be slow.
    await withSide("countersign", databaseIn(cwd), async (ask) => {
      await ask("leaveWaiting", CALLS, "token:early");
      await ask("leaveWaiting", RUNS - CALLS);
    });
    await withServer({ cwd }, async (server) => {
      const early = await caller(server, "early", "runs");
      const admin = await caller(server, "root", "admin");
      const ci = await caller(server, "ci", "reviews");
      const { runs } = await early("/runs");
      assert.equal(runs.length, 50);
      const reviews = [];
      const ask = (prefix) => async (n) =>
        reviews.push((await ci("/reviews", { title: "Deploy?", body: draftText(n) }, prefix + n)).id);
      report(`The HTTP API, with ${RUNS} runs waiting`, {
        "read a run": await timed(CALLS, 1, (n) => early(`/runs/${runs[n % runs.length].id}`)),
        "list 50 of a token's": await timed(CALLS, 1, () => early("/runs")),
        "the same, by status and workflow": await timed(CALLS, 1, () =>
          early("/runs?status=waiting&workflow=announce"),
        ),
        "list 50 of all": await timed(CALLS, 1, () => admin("/runs")),
        "the same, stalled": await timed(100, 1, () => admin("/runs?stalled=true")),
        "the same, with filters that match none": await timed(20, 1, () => admin("/runs?status=waiting&workflow=none")),
        "ask, with a key": await timed(CALLS, 1, ask("alone ")),
        "ask, 32 at a time": await timed(3 * CALLS, 32, ask("together ")),
      });
      report(`${CALLS} long-polls, each on its own review, while the cards are being posted`, {
        "from a cancellation to the answer": await longPolls(server, ci, reviews.slice(0, CALLS)),
      });
    });
  });
}
