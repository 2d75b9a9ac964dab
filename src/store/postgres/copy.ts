import type { PoolClient } from "pg";
import { CountersignError } from "../../workflow/errors.js";
import { sha256 } from "../../workflow/json.js";
import type { SqlValue } from "../database.js";
import type { Source, Table } from "../sqlite/move.js";
import { describe } from "./errors.js";
import { openPostgres } from "./index.js";
import { openStorePool } from "./pool.js";
import { acceptable } from "./values.js";

const ROWS_PER_BATCH = 2000;
const CHARACTERS_PER_BATCH = 2 ** 21;

export type OnCopied = (table: string, rows: number) => void;

/** Of a table's rows, in any order. */
class Tally {
  rows = 0;
  digest = 0n;

  add(row: SqlValue[]): void {
    this.rows++;
    this.digest += BigInt(`0x${sha256(JSON.stringify(row))}`);
  }
}

/**
 * Fills an empty database in one transaction, and reads it all back before that commits.
 * The source is retired first, so that at no moment could both be started.
 */
export async function copyToPostgres(source: Source, url: string, now: number, onCopied: OnCopied): Promise<void> {
  await (await openPostgres(url, "visitor", { create: true })).close();
  const pool = openStorePool(url, 1);
  let client: PoolClient | undefined;
  let outcome = "Nothing has changed.";
  try {
    client = await pool.connect();
    await client.query("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '1min'");
    await lockEmpty(client, source.tables);
    for (const table of source.tables) onCopied(table.name, await copyTable(client, table));
    source.retire(now);
    outcome = "Copy again. If PostgreSQL is then said not to be empty, this copy is complete.";
    await client.query("COMMIT");
  } catch (cause) {
    if (cause instanceof CountersignError) throw cause;
    throw new CountersignError("not-copied", `The copy failed: ${describe(cause)}. ${outcome}`, { cause });
  } finally {
    // Closing the connection rolls back whatever is left.
    client?.release(true);
    await pool.end();
  }
}

/** A replica that starts too early waits for the copy. */
async function lockEmpty(client: PoolClient, tables: Table[]): Promise<void> {
  async function refuseUsed(): Promise<void> {
    for (const { name } of tables) {
      if (!(await client.query(`SELECT 1 FROM "${name}" LIMIT 1`)).rowCount) continue;
      const message = `The PostgreSQL database is not empty (it has ${name}), and was left as it is. Copy into a new one, before any server starts on it.`;
      throw new CountersignError("not-empty", message);
    }
  }
  // Locking a database that is in use would hold its replicas up.
  await refuseUsed();
  await client.query(`LOCK ${tables.map(({ name }) => `"${name}"`)}`);
  await refuseUsed();
}

async function copyTable(client: PoolClient, { name, columns, rows }: Table): Promise<number> {
  const [table, list] = [`"${name}"`, columns.map((column) => `"${column}"`).join(", ")];
  const insert = `INSERT INTO ${table} (${list}) SELECT ${list} FROM json_populate_recordset(NULL::${table}, $1)`;
  const [sent, found] = [new Tally(), new Tally()];
  let longest = 1;

  // What a trigger once added is in the source already.
  await client.query(`ALTER TABLE ${table} DISABLE TRIGGER USER`);
  let [batch, size] = [[] as string[], 0];
  for (const row of rows()) {
    const values = row.map(acceptable);
    sent.add(values);
    const json = JSON.stringify(Object.fromEntries(columns.map((column, index) => [column, values[index]])));
    longest = Math.max(longest, json.length);
    size += json.length;
    if (batch.push(json) < ROWS_PER_BATCH && size < CHARACTERS_PER_BATCH) continue;
    await client.query(insert, [`[${batch}]`]);
    [batch, size] = [[], 0];
  }
  await client.query(insert, [`[${batch}]`]);
  await client.query(`ALTER TABLE ${table} ENABLE TRIGGER USER; ANALYZE ${table}`);

  const perFetch = Math.min(ROWS_PER_BATCH, Math.ceil((4 * CHARACTERS_PER_BATCH) / longest));
  await client.query(`DECLARE copied NO SCROLL CURSOR FOR SELECT ${list} FROM ${table}`);
  for (let count = perFetch; count === perFetch; ) {
    const page = await client.query({ text: `FETCH ${perFetch} FROM copied`, rowMode: "array" });
    for (const row of page.rows) found.add(row);
    count = page.rows.length;
  }
  await client.query("CLOSE copied");
  if (found.rows !== sent.rows || found.digest !== sent.digest)
    throw new Error(`the ${found.rows} rows that were read back from ${name} are not the ${sent.rows} that were sent`);
  return sent.rows;
}
