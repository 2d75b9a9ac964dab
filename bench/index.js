import { execFileSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { acks } from "./acks.js";
import { cycles } from "./cycles.js";
import { http } from "./http.js";
import { imports } from "./imports.js";
import { ROUNDS, report } from "./measure.js";
import { measuredNode } from "./node.js";
import { CHOSEN_CASES, CHOSEN_PARTS, CHOSEN_SIDES, QUICK } from "./options.js";
import { orders } from "./orders.js";
import { installPeers, peerVersions } from "./peers/install.js";
import { replicas } from "./replicas.js";
import { isPeer, SIDES } from "./sides/index.js";
import { slack } from "./slack.js";
import { telemetry } from "./telemetry.js";
import { waiting } from "./waiting.js";
import { CASES, wide } from "./wide/index.js";

/** Each of these returns its targets. The other parts run only when they are named. */
const withTargets = { cycles, acks, slack, waiting, imports, replicas };
const parts = { ...withTargets, http, orders, telemetry, wide: () => wide(pick("case", CASES, CHOSEN_CASES)) };

function pick(kind, all, names) {
  const unknown = names.find((name) => !Object.hasOwn(all, name));
  if (!unknown) return names;
  console.error(`There is no ${kind} "${unknown}". There are: ${Object.keys(all).join(", ")}.`);
  process.exit(2);
}

const chosen = pick("benchmark", parts, CHOSEN_PARTS.length > 0 ? CHOSEN_PARTS : Object.keys(withTargets));
const sides = pick("side", SIDES, CHOSEN_SIDES ?? Object.keys(SIDES));
if (chosen.includes("imports") || (chosen.includes("cycles") && sides.some(isPeer))) {
  installPeers();
  const versions = Object.entries(peerVersions()).map(([name, version]) => `${name} ${version}`);
  console.log(versions.join(", "));
}
const version = execFileSync(measuredNode().program, ["--version"], { encoding: "utf8" }).trim();
console.log(`Every side is on Node ${version}, and ${availableParallelism()} cores of ${cpus()[0]?.model}.`);

const targets = [];
for (const name of chosen) targets.push(...((await parts[name]()) ?? []));
if (targets.length > 0) {
  report(
    QUICK ? "Targets, from a quick run: too short to judge by" : `Targets, by the medians of ${ROUNDS} rounds`,
    Object.fromEntries(targets.map(({ what, ...row }) => [what, row])),
  );
}
console.log(`This took ${Math.round(process.uptime())} s.`);
