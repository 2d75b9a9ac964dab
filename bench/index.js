import { availableParallelism } from "node:os";
import { acks } from "./acks.js";
import { cycles } from "./cycle.js";
import { http } from "./http.js";
import { orders } from "./orders.js";
import { telemetry } from "./telemetry.js";
import { waiting } from "./waiting.js";

const benchmarks = { cycles, acks, waiting, http, orders, telemetry };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
const unknown = chosen.find((name) => !Object.hasOwn(benchmarks, name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". There are: ${Object.keys(benchmarks).join(", ")}.`);

console.log(`Node ${process.version}, ${availableParallelism()} cores. Every commit is synced to disk.`);
for (const name of chosen) await benchmarks[name]();
