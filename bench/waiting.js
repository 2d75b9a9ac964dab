import assert from "node:assert/strict";
import { join } from "node:path";
import { draftRun } from "../dist/src/runtime/control.js";
import { Engine } from "../dist/src/runtime/engine.js";
import { startSlackStandIn } from "../dist/src/sandbox/slack/index.js";
import { startSlackApp } from "../dist/src/slack/app.js";
import { homeBlocks, stalledPage } from "../dist/src/slack/out/home.js";
import { stalledBlocks } from "../dist/src/slack/views/runs.js";
import { openSqlite } from "../dist/src/store/sqlite.js";
import { manifest } from "./acks.js";
import { announce, openLibrary } from "./cycle.js";
import { closedLoop, inTempDir, percentile, report } from "./measure.js";

const WAITING = 100_000;
const settings = {
  admins: [],
  stalledAfter: 0,
  workflows: { announce: { review: { approvers: ["S0LEGAL", "U0ANA"] } } },
};

/** Runs as Slack starts them, all waiting for the same people, with their cards taken as posted. */
async function fill(path, count) {
  const engine = new Engine(openSqlite(path, "driver"), { workflows: [announce], settings: settings.workflows });
  await engine.drive({ poll: false });
  await closedLoop(count, 256, async (n) => {
    await engine.ledger.commit(
      await draftRun(engine, "announce", n, { by: "U0DEV", origin: { channel: "C0GENERAL" } }),
    );
  });
  await engine.idle();
  await engine.db.commit([{ sql: "DELETE FROM outbox", params: [] }]);
  await engine.close(0);
}

async function medianMs(work) {
  return percentile((await closedLoop(31, 1, work)).times, 0.5);
}

async function throughLibrary(path) {
  const opening = await medianMs(async () => (await openLibrary(path)).close());
  const library = await openLibrary(path);
  const oldest = await medianMs(() => library.runtime.listRuns({ status: "waiting", limit: 50 }));
  const { rate } = await closedLoop(1000, 1, library.cycle);
  await library.close();
  return { "open ms": opening, "50 oldest ms": oldest, "cycles/s": rate };
}

async function throughSlack(path) {
  const slack = await startSlackStandIn({ manifest });
  const silent = { debug() {}, info() {}, warn() {}, error() {} };
  const credentials = { botToken: slack.botToken, appToken: slack.appToken, apiUrl: slack.apiUrl };
  const app = await startSlackApp({
    db: openSqlite(path, "driver"),
    credentials,
    workflows: [announce],
    settings,
    log: silent,
    onFatal: assert.ifError,
  });
  const stalled = await medianMs(async () => stalledBlocks(await stalledPage(app.desk, 0), 0));
  const home = await medianMs(() => homeBlocks(app.desk, "U0ANA"));

  // The stand-in refuses what is beyond Slack's limits, so these arrive only if they are within them.
  const admin = slack.as("U0ANA");
  await Promise.all([admin.openHome(), admin.command("C0GENERAL", "/countersign stalled")]);
  await slack.until(() => admin.home() && admin.notes().length);
  await app.close(0);
  await slack.close();
  return { "stalled list ms": stalled, "App Home ms": home };
}

export async function waiting() {
  const rows = {};
  for (const count of [100, WAITING]) {
    rows[`${count} waiting`] = await inTempDir(async (dir) => {
      const path = join(dir, "runs.db");
      await fill(path, count);
      return { ...(await throughLibrary(path)), ...(await throughSlack(path)) };
    });
  }
  report("What waiting runs cost (App Home for an admin who is awaited on all of them; Slack's look-ups cached)", rows);
}
