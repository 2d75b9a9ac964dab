import { chmodSync, closeSync, existsSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";

/**
 * Creates a file, and any missing folder above it, for its owner alone. One that is there already, such as a copy that
 * someone made, is closed to others. SQLite gives its side files the mode of the database.
 */
export function makePrivate(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
  const stats = statSync(path);
  // Only its owner may change a file's mode, and a folder that was named by mistake is left as it is.
  if (!stats.isFile() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) === 0) return;
  try {
    chmodSync(path, stats.mode & 0o700);
  } catch {
    // Some mounts have no modes, and the database works there all the same.
  }
}
