// Countersign's cycles alone, in this process: node --cpu-prof bench/profile.js [SECONDS] [AT-A-TIME] [DATABASE]
import { join } from "node:path";
import { inTempDir, loopFor, rounded } from "./measure.js";
import { open } from "./sides/countersign.js";
import { cycleOn } from "./work.js";

const [seconds = 5, width = 1, database] = process.argv.slice(2);
if (!(seconds > 0 && width >= 1)) throw new Error("Usage: node bench/profile.js [SECONDS] [AT-A-TIME] [DATABASE]");

await inTempDir(async (dir) => {
  const side = await open(database ?? join(dir, "runs.db"));
  const { count, rate, cpuMs } = await loopFor(Number(seconds), Number(width), cycleOn(side));
  await side.close();
  console.log(`${count} cycles, ${width} at a time: ${rounded(rate)} a second, ${rounded(cpuMs)} ms of CPU each`);
});
