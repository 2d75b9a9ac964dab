import { format } from "node:util";
import { LogLevel, type Logger as SlackLogger } from "@slack/web-api";
import type { Logger } from "../runtime/options.js";

/** Bolt's logs, through ours. Its debug lines hold whole payloads, drafts included, so they are never passed on. */
export function slackLogger(log: Logger): SlackLogger {
  const to =
    (level: keyof Logger) =>
    (...parts: unknown[]): void =>
      log[level]({ from: "slack" }, format(...parts));
  return {
    debug() {},
    info: to("debug"),
    warn: to("warn"),
    error: to("error"),
    setLevel() {},
    setName() {},
    getLevel: () => LogLevel.INFO,
  };
}
