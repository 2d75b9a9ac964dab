import { resolve } from "node:path";
import { inTempDir, medians, ROUNDS, report, rounded } from "../measure.js";
import { PROFILE, QUICK, SCALE } from "../options.js";
import { atMost } from "../targets.js";
import { COMMANDS } from "./commands.js";
import { LIBRARY } from "./library.js";
import { SERVER } from "./server.js";
import { SLACK } from "./slack.js";

/** `run` gives the figures for one size, or several sets of them by name. */
export const CASES = { ...LIBRARY, ...SLACK, ...SERVER, ...COMMANDS };

/** Nothing else runs meanwhile. The two sizes take turns, and each figure is the median of its rounds. */
async function rowsOf(name) {
  const { unit, run } = CASES[name];
  const sizes = CASES[name].sizes.slice(0, QUICK ? 1 : 2).map((size) => size * SCALE);
  const rounds = sizes.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [n, size] of sizes.entries()) {
      const profile = PROFILE ? resolve(`${name}-${size}.cpuprofile`) : undefined;
      const figures = await inTempDir((cwd) => run({ cwd, size, profile }));
      console.error(`${name}, ${size}: ${JSON.stringify(figures, (_key, value) => rounded(value))}`);
      rounds[n].push("cpuMs" in figures ? { "": figures } : figures);
    }
  }
  return Object.keys(rounds[0][0]).map((part) => {
    const [small, large = small] = rounds.map((all) => medians(all.map((each) => each[part])));
    const size = `${sizes.map((n) => n.toLocaleString("en-US")).join(" → ")} ${unit}`;
    return { name: part ? `${name}: ${part}` : name, size, small, large };
  });
}

function columnsOf({ size, small, large }) {
  const both = (key) => (key in large ? `${Math.round(small[key])} → ${Math.round(large[key])}` : "");
  return {
    size,
    "CPU ms": both("cpuMs"),
    "×": large.cpuMs / small.cpuMs,
    "wall ms": both("wallMs"),
    "peak MB": both("peakMb"),
    "slowest ack ms": both("ackMs"),
    "longest pause ms": both("pauseMs"),
    "longest on the CPU": both("pauseCpuMs"),
  };
}

function worst(what, limit, unit, rows, figure) {
  const [row] = rows.toSorted((a, b) => figure(b) - figure(a));
  return row ? [atMost(`${what} (${row.name})`, limit, unit, figure(row))] : [];
}

export async function wide(chosen) {
  const rows = [];
  const failed = [];
  for (const name of chosen.length > 0 ? chosen : Object.keys(CASES)) {
    try {
      rows.push(...(await rowsOf(name)));
    } catch (error) {
      console.error(`The case ${name} failed: ${error.stack.slice(0, 2000)}`);
      failed.push(name);
      process.exitCode = 1;
    }
  }
  report("Each feature, small → large", Object.fromEntries(rows.map((row) => [row.name, columnsOf(row)])));
  const growth = (what, limit, key) => worst(what, limit, "×", rows, ({ small, large }) => large[key] / small[key]);
  const delay = (what, key) => {
    const measured = rows.filter(({ large }) => key in large);
    return worst(what, 100, " ms", measured, ({ small, large }) => Math.max(small[key], large[key]));
  };
  return [
    ...growth("CPU for ten times the input", 12, "cpuMs"),
    ...growth("Memory for ten times the input", 10, "peakMb"),
    ...delay("Slowest ack", "ackMs"),
    // This stands in for the ack where there is no server, and elsewhere catches a pause that began between two events.
    ...delay("Longest pause", "pauseMs"),
    ...(failed.length > 0 ? [atMost(`Cases that failed (${failed.join(", ")})`, 0, "", failed.length)] : []),
  ];
}
