import type { Readable, Writable } from "node:stream";
import { reveal } from "../markdown/invisible.js";

/** What a command sees of its process. */
export interface Shell {
  cwd: string;
  env: Record<string, string | undefined>;
  stdin: Readable & { isTTY?: boolean };
  stdout: Writable & { isTTY?: boolean };
  stderr: Writable;
}

/** Resolves with the exit code. */
export type Command = (args: string[], shell: Shell) => Promise<number>;

/** All text for people goes through here, so nothing that a user or a model wrote can steer their terminal. */
export function write(stream: Writable, text: string): void {
  stream.write(reveal(text));
}

export function print(stream: Writable, ...lines: string[]): void {
  write(stream, `${lines.join("\n")}\n`);
}

/** Exact, and as harmless: JSON escapes only the first half of the control characters by itself. */
export function printJson(stream: Writable, value: unknown): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  stream.write(`${JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped)}\n`);
}

/** Someone's text, with a mark on every line, so that none of it can pass for our own words. */
export function quoted(text: string): string {
  return reveal(text).replace(/^/gm, "│ ");
}
