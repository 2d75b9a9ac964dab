import { Session } from "node:inspector/promises";
import { join } from "node:path";
import { startTelemetry } from "countersign";
import { closedLoop, inTempDir } from "./measure.js";
import { QUICK } from "./options.js";
import { open } from "./sides/countersign.js";
import { cycleOn } from "./work.js";

const CYCLES = QUICK ? 200 : 2000;
const TELEMETRY = /\/src\/telemetry\/|\/tracing\.js$|@opentelemetry/;

async function timed(cycle) {
  const before = process.cpuUsage();
  const { rate } = await closedLoop(CYCLES, 1, cycle);
  const { user, system } = process.cpuUsage(before);
  return { "cycles/s": rate, "CPU ms/cycle": (user + system) / 1000 / CYCLES };
}

async function profiled(cycle) {
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.start");
  await closedLoop(CYCLES, 1, cycle);
  const { nodes } = (await session.post("Profiler.stop")).profile;
  const hits = (counts) => nodes.reduce((sum, node) => sum + (counts(node.callFrame) ? node.hitCount : 0), 0);
  return {
    "%": (100 * hits(({ url }) => TELEMETRY.test(url))) / hits(({ functionName }) => functionName !== "(idle)"),
  };
}

const telemetry = await startTelemetry();
await inTempDir(async (dir) => {
  const side = await open(join(dir, "runs.db"));
  const cycle = cycleOn(side);
  await closedLoop(CYCLES / 4, 1, cycle);
  console.log(JSON.stringify(await (process.argv[2] === "profile" ? profiled : timed)(cycle)));
  await side.close();
});
await telemetry.stop();
