import { resolve } from "node:path";
import { inTempDir, report, rounded } from "../measure.js";
import { PROFILE, QUICK } from "../options.js";
import { atMost } from "../targets.js";
import { COMMANDS } from "./commands.js";
import { LIBRARY } from "./library.js";
import { SERVER } from "./server.js";
import { SLACK } from "./slack.js";

/**
 * `run` gives the figures for one size, or several sets of them by name.
 * A `paced` one spends minutes idle within Slack's limits, so it goes on beside the others.
 */
export const CASES = { ...LIBRARY, ...SLACK, ...SERVER, ...COMMANDS };

async function rowsOf(name) {
  const { sizes, unit, paced, run } = CASES[name];
  const trial = async (size) => {
    const profile = PROFILE ? resolve(`${name}-${size}.cpuprofile`) : undefined;
    const figures = await inTempDir((cwd) => run({ cwd, size, profile }));
    console.error(`${name}, ${size}: ${JSON.stringify(figures, (_key, value) => rounded(value))}`);
    return "cpuMs" in figures ? { "": figures } : figures;
  };
  const first = trial(sizes[0]);
  if (!paced) await first;
  const [small, large] = await Promise.all([first, QUICK ? first : trial(sizes[1])]);
  const size = `${(QUICK ? sizes.slice(0, 1) : sizes).map((n) => n.toLocaleString("en-US")).join(" → ")} ${unit}`;
  return Object.keys(small).map((part) => ({
    name: part ? `${name}: ${part}` : name,
    size,
    small: small[part],
    large: large[part],
  }));
}

function columnsOf({ size, small, large }) {
  const both = (key) => (key in large ? `${Math.round(small[key])} → ${Math.round(large[key])}` : "");
  return {
    size,
    "CPU ms": both("cpuMs"),
    "×": large.cpuMs / small.cpuMs,
    "wall ms": both("wallMs"),
    "peak MB": both("peakMb"),
    "longest block ms": both("blockMs"),
    "longest on the CPU": both("blockCpuMs"),
  };
}

function worst(what, limit, unit, rows, figure) {
  const [row] = rows.toSorted((a, b) => figure(b) - figure(a));
  return row ? [atMost(`${what} (${row.name})`, limit, unit, figure(row))] : [];
}

export async function wide(chosen) {
  const names = chosen.length > 0 ? chosen : Object.keys(CASES);
  const failed = (name) => (error) => {
    console.error(`The case ${name} failed: ${error.stack.slice(0, 2000)}`);
    process.exitCode = 1;
    return [];
  };
  const results = [];
  for (const name of names.toSorted((a, b) => !CASES[a].paced - !CASES[b].paced)) {
    results.push(rowsOf(name).catch(failed(name)));
    if (!CASES[name].paced) await results.at(-1);
  }
  const rows = (await Promise.all(results)).flat();
  report("Each feature, small → large", Object.fromEntries(rows.map((row) => [row.name, columnsOf(row)])));
  const growth = (key) => (row) => row.large[key] / row.small[key];
  const blocking = rows.filter(({ large }) => "blockMs" in large);
  return [
    ...worst("CPU for ten times the input", 12, "×", rows, growth("cpuMs")),
    ...worst("Memory for ten times the input", 10, "×", rows, growth("peakMb")),
    ...worst("Longest block", 100, " ms", blocking, ({ small, large }) => Math.max(small.blockMs, large.blockMs)),
  ];
}
