import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PROFILE, QUICK } from "./options.js";

export const ROUNDS = QUICK || PROFILE ? 1 : 3;

export async function inTempDir(work) {
  const dir = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  try {
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Runs `count` jobs, `width` at a time. Returns jobs per second and each job's time in milliseconds. */
export async function closedLoop(count, width, job) {
  const times = [];
  let next = 0;
  const began = performance.now();
  const worker = async () => {
    while (next < count) {
      const start = performance.now();
      await job(next++);
      times.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
  return { rate: count / ((performance.now() - began) / 1000), times };
}

/** Starts jobs for `seconds`, `width` at a time, and lets the last ones finish. */
export async function loopFor(seconds, width, job) {
  let count = 0;
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  const worker = async () => {
    for (; performance.now() - began < seconds * 1000; count++) await job();
  };
  await Promise.all(Array.from({ length: width }, worker));
  const { user, system } = process.cpuUsage(cpuBefore);
  return { count, rate: count / ((performance.now() - began) / 1000), cpuMs: (user + system) / 1000 / count };
}

export async function medianMs(count, job) {
  return median((await closedLoop(count, 1, job)).times);
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

/** Of each figure. One that a round lacks has no median. */
export function medians(rounds) {
  return Object.fromEntries(
    Object.keys(rounds[0])
      .filter((key) => rounds.every((each) => key in each))
      .map((key) => [key, median(rounds.map((each) => each[key]))]),
  );
}

/** Machines drift, so the sides take turns. Returns, for each side, the median of each figure that it reports. */
export async function interleaved(sides) {
  const results = Object.fromEntries(Object.keys(sides).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries(sides)) results[name].push(await run());
  }
  return Object.fromEntries(Object.entries(results).map(([name, rounds]) => [name, medians(rounds)]));
}

export function rounded(value) {
  return typeof value === "number" ? Number(value.toPrecision(3)) : value;
}

export function report(title, rows) {
  console.log(`\n${title}`);
  console.table(
    Object.fromEntries(
      Object.entries(rows).map(([name, row]) => [
        name,
        Object.fromEntries(Object.entries(row).map(([key, value]) => [key, rounded(value)])),
      ]),
    ),
  );
}
