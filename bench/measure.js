import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ROUNDS = 3;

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

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

/** Machines drift, so the sides take turns. Returns, for each side, the median of each figure that it reports. */
export async function interleaved(sides) {
  const results = Object.fromEntries(Object.keys(sides).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries(sides)) results[name].push(await run());
  }
  const medians = (rounds) =>
    Object.fromEntries(
      Object.keys(rounds[0]).map((key) => [
        key,
        percentile(
          rounds.map((each) => each[key]),
          0.5,
        ),
      ]),
    );
  return Object.fromEntries(Object.entries(results).map(([name, rounds]) => [name, medians(rounds)]));
}

export function report(title, rows) {
  const round = (value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value);
  console.log(`\n${title}`);
  console.table(
    Object.fromEntries(
      Object.entries(rows).map(([name, row]) => [
        name,
        Object.fromEntries(Object.entries(row).map(([key, value]) => [key, round(value)])),
      ]),
    ),
  );
}

/** 2 KB, and different for every cycle and version. */
export function draftText(cycle, version) {
  return `Draft ${version} of ${cycle}. `.padEnd(2048, "The quick brown fox jumps over the lazy dog. ");
}
