import { type Logger, levels, pino } from "pino";
import { isStorageError } from "../store/database.js";
import { exportsContent, secretlessJson } from "../telemetry/content.js";
import { logFields } from "../telemetry/context.js";
import { variable } from "../workflow/env.js";
import { framesOf } from "../workflow/errors.js";
import { badVariable } from "./environment.js";
import type { Shell } from "./shell.js";

const LEVELS = [...Object.keys(levels.values), "silent"];

/** JSON lines, or readable ones for a terminal. `forward` is given each line too. */
export async function createLog({ env, stdout }: Shell, forward?: (line: string) => void): Promise<Logger> {
  const level = variable(env, "LOG_LEVEL")?.toLowerCase() ?? "info";
  if (!LEVELS.includes(level)) throw badVariable(`LOG_LEVEL must be one of ${LEVELS.join(", ")}, not "${level}".`);
  const destination = stdout.isTTY
    ? (await import("pino-pretty")).build({ destination: stdout, ignore: "pid,hostname,span_id", singleLine: true })
    : stdout;
  const write = secretlessJson(env);
  function streamWrite(raw: string): string {
    const line = `${write(JSON.parse(raw))}\n`;
    forward?.(line);
    return line;
  }
  const serializers = { err: (error: unknown) => outline(error, exportsContent(env)) };
  return pino({ level, serializers, mixin: logFields, hooks: { streamWrite } }, destination);
}

/**
 * A client library's error carries its request in other properties and in its cause, and any message can quote a draft.
 * Those of the database and the operating system do not.
 */
function outline(error: unknown, withText: boolean): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { name, code, syscall, message } = error as NodeJS.ErrnoException;
  return {
    type: name,
    code,
    message: withText || syscall || isStorageError(error) ? message : undefined,
    stack: framesOf(error),
  };
}
