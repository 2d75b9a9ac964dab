import type { Database } from "../../store/database.js";
import { ExportDigest, endLine, entryLine } from "./export-format.js";
import { checkScope, rowsIn, type Scope } from "./scope.js";

/** The record as JSON Lines, each with its line end. It is read only as fast as the lines are taken. */
export async function* exportAudit(db: Database, scope: Scope = {}): AsyncGenerator<string> {
  await checkScope(db, scope);
  const digest = new ExportDigest();
  for await (const row of rowsIn(db, scope)) {
    digest.add(row);
    yield entryLine(row);
  }
  yield endLine(scope, digest.finish(scope));
}
