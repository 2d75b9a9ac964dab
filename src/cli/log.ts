import { type Logger, levels, pino } from "pino";
import { variable } from "../agent/providers/settings.js";
import { badVariable } from "./environment.js";
import type { Shell } from "./shell.js";

const LEVELS = [...Object.keys(levels.values), "silent"];

/** JSON lines, or readable ones for a terminal. */
export async function createLog({ env, stdout }: Shell): Promise<Logger> {
  const level = variable(env, "LOG_LEVEL")?.toLowerCase() ?? "info";
  if (!LEVELS.includes(level)) throw badVariable(`LOG_LEVEL must be one of ${LEVELS.join(", ")}, not "${level}".`);
  const destination = stdout.isTTY
    ? (await import("pino-pretty")).build({ destination: stdout, ignore: "pid,hostname", singleLine: true })
    : stdout;
  return pino({ level, serializers: { err: outline } }, destination);
}

/** A client library's error carries its request, with the token and the draft, in other properties and in its cause. */
function outline(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return { type: error.name, code: (error as NodeJS.ErrnoException).code, message: error.message, stack: error.stack };
}
