import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { backUp } from "../../src/store/sqlite/backup.js";
import { countersign } from "../cli/support.js";
import { tempDir } from "./runtime.js";

/** A command line on a test's database. */
export const cli = ({ database }, ...args) => countersign(args, { env: { DATABASE_URL: database, USER: "root" } });

/** Taken on the test's clock, a minute from all that came before and all that follows. */
export function backupOf({ database, clock }) {
  const file = join(tempDir(), "backup.db");
  clock.advance("1m");
  backUp(database, file, clock.now());
  clock.advance("1m");
  return file;
}

export const PUT_BACK = {
  restore: async (t, file) => expect(await cli(t, "restore", file)).toMatchObject({ code: 0 }),
  "a plain copy": (t, file) => copyFileSync(file, t.database),
};
