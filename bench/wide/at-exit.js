// Loaded into a command, to say on its way out what it used.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { peakMb } from "./watch.js";

if (isMainThread) {
  process.on("exit", () => {
    const { userCPUTime, systemCPUTime } = process.resourceUsage();
    const figures = { cpuMs: (userCPUTime + systemCPUTime) / 1000, wallMs: performance.now(), peakMb: peakMb() };
    writeSync(2, `\n${JSON.stringify(figures)}`);
  });
}
