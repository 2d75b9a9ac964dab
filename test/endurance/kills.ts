import { setTimeout as delay } from "node:timers/promises";
import { retryParked, verdictOn } from "./check.js";
import { startLoad } from "./load.js";
import { between, oneOf, startWorld } from "./world.js";

const LONGEST_LIFE_MS = 1500;
const LONGEST_AIM_MS = 700;
const RETRY_EVERY = 25;

/** Kills servers under load `count` times. Several `processes` need a `database` that they can share. */
export async function killLoop({ count, processes = 1, database = undefined, onKill = (_kills, _commands) => {} }) {
  // The app paces itself afresh at each start, which Slack's own limits would turn into waiting instead of work.
  const world = await startWorld({ teams: 8, database, rateLimits: false });
  const load = startLoad(world, { pauseMs: 120 });
  try {
    const servers = Array.from({ length: processes }, () => world.startServer());
    const kills = { kills: 0, "with work under way": 0, "during start-up": 0, "at a post": 0, "at a refund": 0 };
    while (kills.kills < count && world.complaints.length === 0) {
      const victim = Math.floor(between(0, processes));
      const moment = await momentToKill(world, servers[victim]);
      const wasBusy = moment !== "during start-up" && world.isBusy();
      await servers[victim].kill();
      // Stripe keeps a key for only a day, so nothing may rest on the key alone.
      world.stripe.forgetKeys();
      servers[victim] = world.startServer();
      kills.kills++;
      if (wasBusy) kills["with work under way"]++;
      if (moment) kills[moment]++;
      // Left to the end, their cards would take longer to draw, at Slack's pace, than the check waits.
      if (kills.kills % RETRY_EVERY === 0) await retryParked(world);
      onKill(kills.kills, load.commands.length);
    }
    await Promise.all([load.stop(), ...servers.map(({ ready }) => ready)]);
    const { violations, totals } = await verdictOn(world, load);
    return { violations, totals: { ...kills, ...totals } };
  } finally {
    await load.stop();
    await world.close();
  }
}

/** Half of the kills wait for Slack or Stripe to have done a write, since chance alone seldom hits that moment. */
async function momentToKill({ slack, stripe }, server) {
  if (Math.random() < 0.1) {
    const isReady = await Promise.race([server.ready, delay(between(0, 1000))]);
    return isReady ? undefined : "during start-up";
  }
  await server.ready;
  await delay(between(0, LONGEST_LIFE_MS));
  const aim = oneOf([undefined, undefined, "at a post", "at a refund"]);
  if (!aim) return undefined;

  const post = aim === "at a post" ? slack.fault("chat.postMessage", { hold: "after", times: 1 }) : undefined;
  const written = new Promise((resolve) => {
    if (post) slack.until(() => post.hits).then(resolve);
    else stripe.after = ({ method }) => (method === "POST" ? delay(50, resolve(true)) : undefined);
  });
  const isHit = await Promise.race([written, delay(LONGEST_AIM_MS)]);
  stripe.after = () => {};
  post?.clear();
  setTimeout(() => post?.release(), 50);
  return isHit ? aim : undefined;
}
