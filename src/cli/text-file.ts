import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { CountersignError, messageOf } from "../workflow/errors.js";

/** A file that people write, or nothing if it does not exist. */
export function readTextFile(folder: string, name: string): string | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(resolve(folder, name));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new CountersignError("config", `${name} cannot be read: ${messageOf(cause)}`, { cause });
  }
  // Windows PowerShell's `>` writes UTF-16, which would read as a file with nothing set.
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new CountersignError("config", `${name} is not UTF-8 text. Save it again as UTF-8.`);
  return new TextDecoder().decode(bytes);
}
