import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { orderBook } from "./company.js";
import { play, worldOf } from "./history.js";
import { surround } from "./surroundings.js";

const { values } = parseArgs({
  options: {
    histories: { type: "string" },
    seed: { type: "string" },
    "keep-going": { type: "boolean" },
    json: { type: "boolean" },
    trace: { type: "boolean" },
  },
});
const first = Number(values.seed ?? 1);
const histories = Number(values.histories ?? (values.seed ? 1 : 200));
if (!(Number.isInteger(first) && Number.isInteger(histories) && histories > 0)) {
  console.error("--seed takes a whole number, and --histories one above 0.");
  process.exit(2);
}

const coverage = {};
function count(group, name) {
  coverage[group] ??= {};
  coverage[group][name] = (coverage[group][name] ?? 0) + 1;
}

// The simulated crashes are of the process, not the machine, so nothing is gained by waiting for a disk.
const folder = mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "countersign-simulation-"));
const orders = await orderBook();
let world: ReturnType<typeof worldOf>;
await surround(() => world);
process.on("unhandledRejection", (error) => world.violate("no error goes unhandled", error?.stack ?? error));

const [failures, traces] = [[], []];
const began = process.cpuUsage();
for (let seed = first; seed < first + histories && (failures.length === 0 || values["keep-going"]); seed++) {
  world = worldOf(seed, count);
  await play(world, { folder, orders });
  const { trace, violations } = world;
  traces.push(createHash("sha256").update(trace.join("\n")).digest("hex").slice(0, 16));
  if (violations.length > 0) failures.push({ seed, violations });
  if (values.json) continue;
  if (histories === 1 || values.trace) console.log(trace.join("\n"));
  for (const violation of violations) console.log(`Seed ${seed} breaks "${violation.replace(": ", '": ')}`);
  if (traces.length % 500 === 0) console.log(`${traces.length} histories played`);
}
rmSync(folder, { recursive: true });

const { user, system } = process.cpuUsage(began);
if (values.json) console.log(JSON.stringify({ failures, traces, coverage }));
else {
  for (const [group, counts] of Object.entries(coverage).sort()) {
    const each = Object.entries(counts).sort(([, a], [, b]) => b - a);
    console.log(`${group}: ${each.map(([name, times]) => `${name} ${times}`).join(", ")}`);
  }
  const cost = Math.round((user + system) / 1000 / traces.length);
  console.log(
    `\nHistories: ${traces.length} from seed ${first}, at ${cost} ms of CPU each. With a violation: ${failures.length}.`,
  );
  if (failures.length > 0 && histories > 1) console.log(`Replay with: npm run simulate -- --seed ${failures[0].seed}`);
}
process.exitCode = failures.length > 0 ? 1 : 0;
