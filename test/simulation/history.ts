import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { chanceFrom } from "./chance.js";
import { MANIFEST, settingsFrom } from "./company.js";
import { markMaker } from "./marks.js";
import { MODEL_URL, simulatedModel } from "./model.js";
import { Network } from "./network.js";
import { judgeHistory } from "./oracle/index.js";
import { peopleOf } from "./people.js";
import { programsOf } from "./programs.js";
import { openRecords } from "./records.js";
import { Server } from "./server.js";
import { SLACK_URL, simulatedSlack } from "./slack.js";
import { STRIPE_URL, simulatedStripe } from "./stripe.js";
import { HOUR, MINUTE, SECOND, START, Timeline } from "./timeline.js";

const MOST_RUNS = 4;
const ROUNDS_TO_RECOVER = 12;

/** All that one history consists of. Nothing in it comes from anywhere but the seed. */
export function worldOf(seed, count) {
  const chance = chanceFrom(seed);
  const timeline = new Timeline();
  // Each history has its own mix, since a fault that strikes everywhere hides those that need a calm moment.
  const odds = {
    crash: chance.pick([0, 0.002, 0.005, 0.012]),
    disk: chance.pick([0, 0, 0.005, 0.03]),
    slowDisk: chance.pick([0, 0.05, 0.3]),
    slack: chance.pick([0, 0.03, 0.12]),
    inbound: chance.pick([0, 0.1, 0.3]),
    model: chance.pick([0, 0.05, 0.25]),
    stripe: chance.pick([0, 0.05, 0.1]),
    secondWriter: chance.pick([0, 0, 0.02, 0.06]),
  };
  const world = {
    chance,
    /** For ids, so that code which makes one more of them does not change the rest of the history. */
    noise: chanceFrom(~seed),
    timeline,
    odds,
    settings: settingsFrom(chance),
    newMark: markMaker(),
    deeds: [],
    forgeries: [],
    trace: [],
    violations: [],
    count,
    log: (line) => void world.trace.push(`${((timeline.now - START) / 1000).toFixed(3).padStart(11)} ${line}`),
    violate: (promise, detail) => void world.violations.push(`${promise}: ${detail}`),
  };
  world.server = new Server(world);
  world.network = new Network(world);
  return world;
}

/** Plays a history, heals the world, lets time pass and fills in `world.violations`. */
export async function play(world, { folder, orders }) {
  const { server, network, log } = world;
  const own = mkdtempSync(join(folder, "history-"));
  world.database = join(own, "runs.db");
  world.slack = simulatedSlack(world, MANIFEST);
  world.stripe = simulatedStripe(world);
  network.serve(SLACK_URL, world.slack);
  network.serve(STRIPE_URL, world.stripe);
  network.serve(MODEL_URL, simulatedModel(world));
  log(`odds ${JSON.stringify(world.odds)}`);
  log(`settings ${JSON.stringify(world.settings.workflows)}`);
  server.start();
  world.records = openRecords(world.database);
  try {
    for (const { collection, key, value } of orders)
      world.records.sql("INSERT INTO records (collection, key, value) VALUES (?, ?, ?)", collection, key, value);
    await live(world);
    await heal(world);
    await judgeHistory(world);
  } catch (error) {
    world.violate("the history can be played", error.stack);
  } finally {
    world.records.close();
    await server.close();
    await world.timeline.pass(0).catch(() => {});
    rmSync(own, { recursive: true });
  }
}

async function live(world) {
  const { chance, timeline, network, records, log } = world;
  const acts = {
    ...peopleOf(world),
    ...programsOf(world),
    deploy: () => world.server.deploy(),
    outage() {
      const [service, ms] = [
        chance.pick(["slack", "model", "stripe"]),
        chance.pick([10 * SECOND, 2 * MINUTE, 20 * MINUTE, 30 * HOUR]),
      ];
      log(`${service} is down for ${ms / 1000} s`);
      network.cutOff(service, ms);
    },
  };
  // Two writers can clash only while a step is at work, which is a small part of the time.
  network.onCall = (service) => service !== "slack" && chance.happens(world.odds.secondWriter) && acts.commandLine();
  await timeline.pass(SECOND);
  for (let left = chance.between(12, 30); left > 0; left--) {
    const runs = records.runs();
    const open = runs.filter(({ status }) => ["running", "waiting", "stalled"].includes(status)).length;
    if (open === 0 && runs.length >= MOST_RUNS) return;
    const starting = runs.length >= MOST_RUNS ? 0 : ([60, 2][open] ?? 0.7);
    const supplying = runs.some(({ workflow, status }) => workflow === "approval" && status === "waiting") ? 1 : 0;
    const weights = {
      click: 12,
      reply: 5,
      order: 1.2,
      approveByDigest: 1.5,
      commandLine: 0.8,
      tamper: 0.5,
      outage: 0.25,
      deploy: 0.4,
    };
    // Nobody waits for anybody: what one person set off is still under way when the next acts.
    void acts[chance.weighted({ ...weights, start: starting, askForApproval: starting / 8 + supplying })]();
    const longest = chance.weighted({
      150: 5,
      [2 * SECOND]: 6,
      [8 * SECOND]: 6,
      [MINUTE]: 2,
      [5 * HOUR]: 0.3,
      [50 * HOUR]: 0.2,
    });
    await timeline.pass(chance.between(0, Number(longest)));
  }
}

/** The faults stop. An operator retries runs that are parked, or whose effect is in doubt. All else must mend by itself. */
async function heal(world) {
  const { odds, network, server, timeline, records, log } = world;
  log("the world heals");

  for (const kind of Object.keys(odds)) odds[kind] = 0;
  network.mend();
  server.hurry();
  const isBusy = () =>
    records.sql(`SELECT 1 FROM runs WHERE status = 'running' OR wake_at IS NOT NULL
                 UNION SELECT 1 FROM inbox WHERE payload IS NOT NULL UNION SELECT 1 FROM outbox`).length > 0;
  async function recover() {
    for (let round = 0; round < ROUNDS_TO_RECOVER && (round === 0 || isBusy()); round++) {
      await timeline.pass(11 * MINUTE);
      await timeline.pass(3 * SECOND);
    }
  }
  await recover();
  // A parked run can turn out to have an effect in doubt as well.
  for (const needsPerson of [(stall) => stall.cause === "crashes", (stall) => stall.effect]) {
    const stalled = records.runs().filter(({ stall }) => stall && needsPerson(stall));
    for (const { id } of stalled) await server.visitor.retry(id, { by: "cli:ops", repeatEffect: true });
    if (stalled.length > 0) await recover();
  }
}
