// Loaded into a server, to tell the benchmark what it uses.
process.on("message", () => {
  const { user, system } = process.cpuUsage();
  process.send({ cpuMs: (user + system) / 1000, megabytes: process.memoryUsage.rss() / 2 ** 20 });
});
process.on("disconnect", () => process.exit());
