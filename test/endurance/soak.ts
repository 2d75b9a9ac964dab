import { once } from "node:events";
import { statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { verdictOn } from "./check.js";
import { startLoad } from "./load.js";
import { startWorld } from "./world.js";

const MB = 2 ** 20;
const SAMPLES = 30;
/** SQLite empties the log at 1,000 pages, which is 4 MB. */
const LARGEST_WAL = 8 * MB;
/** From the middle third to the last. The first is left out: code is still being loaded and compiled. */
const MOST_GROWTH = { heap: 2 * MB, rss: 16 * MB, descriptors: 8 };

/** One server under a steady load, about as much as Slack's limit on updates lets through. */
export async function soak({ minutes, database = undefined, onSample = (_sample) => {} }) {
  const world = await startWorld({ teams: 4, database, rateLimits: true });
  const server = world.startServer(["--expose-gc", "--import", new URL("gauge.js", import.meta.url).href]);
  const load = startLoad(world, { pauseMs: 4000 });
  try {
    await server.ready;
    const samples = [];
    while (samples.length < SAMPLES) {
      await delay((minutes * 60_000) / SAMPLES);
      server.child.send("measure");
      const [measured] = await once(server.child, "message", { signal: AbortSignal.timeout(30_000) });
      const wal = statSync(`${world.database}-wal`, { throwIfNoEntry: false })?.size ?? 0;
      samples.push({ ...measured, wal });
      onSample(samples.at(-1));
    }
    await load.stop();
    const { violations, totals } = await verdictOn(world, load);
    const share = samples.at(-1).cpuMs / (minutes * 60_000);
    return {
      violations: [...growthIn(samples), ...violations],
      totals: { ...totals, "% of a core": Math.round(share * 100) },
    };
  } finally {
    await load.stop();
    await world.close();
  }
}

function* growthIn(samples) {
  const third = Math.floor(samples.length / 3);
  const median = (some, name) => some.map((each) => each[name]).sort((a, b) => a - b)[Math.floor(some.length / 2)];
  for (const [name, most] of Object.entries(MOST_GROWTH)) {
    const growth = median(samples.slice(-third), name) - median(samples.slice(third, -third), name);
    if (growth > most) yield `${name} grew by ${growth}, and may grow by ${most}.`;
  }
  const wal = Math.max(...samples.map((each) => each.wal));
  if (wal > LARGEST_WAL) yield `The write-ahead log reached ${wal} bytes.`;
}
