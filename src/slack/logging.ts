import { LogLevel, type Logger as SlackLogger } from "@slack/web-api";
import type { Logger } from "../runtime/options.js";
import { exportsContent } from "../telemetry/content.js";

/** Bolt's logs, through ours. Its debug lines hold whole payloads, drafts included, so they are never passed on. */
export function slackLogger(log: Logger): SlackLogger {
  const to =
    (level: keyof Logger) =>
    (...parts: unknown[]): void => {
      // An object beside the words can hold a payload too, and so can the details that follow them.
      const err = parts.find((part) => part instanceof Error);
      const said = parts.filter((part) => typeof part === "string").join(" ");
      const [words] = exportsContent() ? [said] : said.split(/\s*[:(]/, 1);
      log[level]({ from: "slack", ...(err && { err }) }, words || "Slack's client met an error");
    };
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
