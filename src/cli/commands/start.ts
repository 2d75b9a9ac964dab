import { FLAG, readArguments } from "../arguments.js";
import { loadConfig } from "../config.js";
import { slackCredentials } from "../environment.js";
import { createLog } from "../log.js";
import type { Command } from "../shell.js";
import type { Launch } from "../start/launch.js";
import { Lifetime } from "../start/lifetime.js";
import { logForwarder, startServerTelemetry } from "../telemetry.js";

export const start: Command = async (args, shell) => {
  const { sandbox } = readArguments(args, { sandbox: FLAG });
  const credentials = sandbox ? undefined : slackCredentials(shell.env);
  const config = loadConfig(shell);
  const log = await createLog(shell, await logForwarder());
  const lifetime = new Lifetime(shell.env);
  const { scrape, stop } = await startServerTelemetry(log);
  lifetime.defer(stop);
  const launch: Launch = { shell, config, log, lifetime, scrape };

  // Not awaited: it waits for as long as Slack is away, and a stop must not.
  (credentials
    ? import("../start/live.js").then(({ startLive }) => startLive(launch, credentials))
    : import("../start/sandbox.js").then(({ startSandbox }) => startSandbox(launch))
  ).catch(lifetime.fail);
  try {
    log.info({ reason: await lifetime.ended }, "Stopping");
  } finally {
    await lifetime.close();
  }
  log.info({}, "Stopped");
  return 0;
};
