import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { Session } from "node:inspector";

const TICK_MS = 4;
const ms = ({ user, system }) => (user + system) / 1000;
const threadMs = () => ms(process.threadCpuUsage?.() ?? process.cpuUsage());

/**
 * Watches this process until the returned function is called, which gives the figures. A pause is the time between two
 * ticks of a timer, and so what an ack would have waited. Its CPU time leaves out the disk and other processes.
 */
export function watch(profileFile) {
  const saveProfile = profileFile ? profile(profileFile) : () => {};
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  let [last, lastCpu, pauseMs, pauseCpuMs] = [began, threadMs(), 0, 0];
  function tick() {
    const [now, cpu] = [performance.now(), threadMs()];
    pauseMs = Math.max(pauseMs, now - last - TICK_MS);
    pauseCpuMs = Math.max(pauseCpuMs, cpu - lastCpu);
    [last, lastCpu] = [now, cpu];
  }
  const timer = setInterval(tick, TICK_MS).unref();
  return () => {
    clearInterval(timer);
    tick();
    const figures = { cpuMs: ms(process.cpuUsage(cpuBefore)), wallMs: last - began, pauseMs, pauseCpuMs };
    saveProfile();
    return { ...figures, peakMb: peakMb() };
  };
}

/** On Linux, `maxRSS` starts at the size of the parent process. */
export function peakMb() {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS) / 1024;
}

function profile(file) {
  const session = new Session();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.start");
  return () => session.post("Profiler.stop", (_error, { profile }) => writeFileSync(file, JSON.stringify(profile)));
}
