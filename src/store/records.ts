import { setImmediate as nextTurn } from "node:timers/promises";
import { Conflict, type Database, type Statement } from "./database.js";

const PAGE = 500;

export async function readRecord(db: Database, collection: string, key: string): Promise<string | undefined> {
  return (
    await db.query<{ value: string }>("SELECT value FROM records WHERE collection = ? AND key = ?", [collection, key])
  )[0]?.value;
}

export function writeRecord(collection: string, key: string, value: string | undefined): Statement {
  if (value === undefined)
    return { sql: "DELETE FROM records WHERE collection = ? AND key = ?", params: [collection, key] };
  return {
    sql: "INSERT INTO records (collection, key, value) VALUES (?, ?, ?) ON CONFLICT (collection, key) DO UPDATE SET value = excluded.value",
    params: [collection, key, value],
  };
}

/** If another writer gets there first, `change` is called again with what it wrote. */
export async function updateRecord(
  db: Database,
  collection: string,
  key: string,
  change: (before: string | undefined) => string | undefined,
): Promise<void> {
  for (;;) {
    const before = await readRecord(db, collection, key);
    const after = change(before);
    try {
      if (after !== before) await db.commit([replaceRecord(collection, key, before, after)]);
      return;
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
    }
  }
}

/** Conflicts unless the record still holds `before`. The two must differ. */
function replaceRecord(
  collection: string,
  key: string,
  before: string | undefined,
  after: string | undefined,
): Statement {
  const unchanged = "WHERE collection = ? AND key = ? AND value = ?";
  if (before === undefined) {
    const sql = "INSERT INTO records (collection, key, value) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
    return { sql, params: [collection, key, after ?? null], guard: true };
  }
  if (after === undefined)
    return { sql: `DELETE FROM records ${unchanged}`, params: [collection, key, before], guard: true };
  return { sql: `UPDATE records SET value = ? ${unchanged}`, params: [after, collection, key, before], guard: true };
}

export async function* eachRecord(
  db: Database,
  collection: string,
  prefix: string,
): AsyncGenerator<{ key: string; value: string }> {
  let [bound, from] = [">=", prefix];
  for (;;) {
    const sql = `SELECT key, value FROM records WHERE collection = ? AND key ${bound} ? ORDER BY key LIMIT ${PAGE}`;
    const page = await db.query<{ key: string; value: string }>(sql, [collection, from]);
    for (const row of page) {
      if (!row.key.startsWith(prefix)) return;
      yield row;
      [bound, from] = [">", row.key];
    }
    if (page.length < PAGE) return;
    // Reads resolve at once, so a long list would otherwise keep Slack's requests waiting.
    await nextTurn();
  }
}
