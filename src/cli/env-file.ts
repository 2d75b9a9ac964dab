import { parse } from "dotenv";
import type { Shell } from "./shell.js";
import { readTextFile } from "./text-file.js";

/** Fills in, from `.env`, what the environment leaves unset or blank. */
export function loadEnvFile({ cwd, env }: Shell): void {
  // Node 20's own parser loses the variable that follows an indented comment.
  for (const [name, value] of Object.entries(parse(readTextFile(cwd, ".env") ?? ""))) {
    if (value && !env[name]?.trim()) env[name] = value;
  }
}
