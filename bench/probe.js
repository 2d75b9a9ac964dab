// Loaded into a server, to tell the benchmark what it uses.
import { watch } from "./wide/watch.js";

let stopWatching;
process.on("message", ([question, profileFile]) => {
  if (question === "watch") stopWatching = watch(profileFile);
  if (question === "figures") return process.send(stopWatching());
  const { user, system } = process.cpuUsage();
  process.send({ cpuMs: (user + system) / 1000, megabytes: process.memoryUsage.rss() / 2 ** 20 });
});
process.on("disconnect", () => process.exit());
