// Preloaded into the server, to answer the soak's questions about it.
import { readdirSync } from "node:fs";

process.on("message", () => {
  globalThis.gc();
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  process.send({ rss, heap: heapUsed, descriptors: readdirSync("/dev/fd").length, cpuMs: (user + system) / 1000 });
});
