// The only place that knows which database the suites run on.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { inject, onTestFinished } from "vitest";
import { isPostgres, openDatabase } from "../../src/store/open.js";
import { tempDir } from "./temp-dir.js";

/** The address of a migrated PostgreSQL database, in the project "postgres". */
const template = inject("template");

/** The one reason to skip a test: it is about SQLite's file, locks or query plans, or about its one driver. */
export const notSqlite = template !== undefined;

/** Where a test keeps its runs. */
export async function newDatabase() {
  return template ? newPostgres(`TEMPLATE ${new URL(template).pathname.slice(1)}`) : join(tempDir(), "runs.db");
}

/** `how` ends CREATE DATABASE. Without it, the database is empty. */
export async function newPostgres(how = "") {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await onServer(`CREATE DATABASE ${name} ${how}`);
  onTestFinished(() => onServer(`DROP DATABASE ${name} WITH (FORCE)`));
  return new URL(`/${name}`, template).href;
}

export const onServer = (...statement) => sql(new URL("/postgres", template).href, ...statement);

export async function connect(database, role = "visitor") {
  const db = await openDatabase(database, role);
  onTestFinished(() => db.close());
  return db;
}

/** Runs a statement behind the product's back, on a connection of its own. Await it for the rows. */
export function sql(database, text, ...params) {
  return (isPostgres(database) ? onPostgres : onSqlite)(database, text, params);
}

function onSqlite(path, text, params) {
  const db = new Sqlite(path);
  try {
    const statement = db.prepare(text);
    return statement.reader ? statement.all(...params) : statement.run(...params);
  } finally {
    db.close();
  }
}

async function onPostgres(url, text, params) {
  const { openStorePool } = await import("../../src/store/postgres/pool.js");
  const pool = openStorePool(url, 1);
  let count = 0;
  const numbered = text.replaceAll("?", () => `$${++count}`);
  return (await pool.query(numbered, params).finally(() => pool.end())).rows;
}

/** A trigger, which can refer to `NEW`. Resolves with the way to drop it. */
async function trigger(database, event, table, when, { sqlite, postgres }) {
  const name = `watch_${table}`;
  const head = `CREATE TRIGGER ${name} BEFORE ${event} ON ${table} FOR EACH ROW WHEN (${when})`;
  if (!isPostgres(database)) {
    await sql(database, `${head} BEGIN ${sqlite}; END`);
    return () => sql(database, `DROP TRIGGER ${name}`);
  }
  const body = `LANGUAGE plpgsql AS $$ BEGIN ${postgres}; RETURN NEW; END $$`;
  await sql(database, `CREATE FUNCTION ${name}() RETURNS trigger ${body}; ${head} EXECUTE FUNCTION ${name}()`);
  return () => sql(database, `DROP FUNCTION ${name} CASCADE`);
}

/** Makes some writes fail with "disk full". Resolves with the way to mend that. */
export function failWrites(database, event, table, when = "TRUE") {
  const fail = { sqlite: "SELECT RAISE(ABORT, 'disk full')", postgres: "RAISE 'disk full'" };
  return trigger(database, event, table, when, fail);
}

export function onInsert(database, table, statement) {
  return trigger(database, "INSERT", table, "TRUE", { sqlite: statement, postgres: statement });
}

export async function columnsOf(database) {
  return sql(
    database,
    isPostgres(database)
      ? "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = current_schema()"
      : "SELECT m.name AS table_name, c.name AS column_name FROM sqlite_schema m, pragma_table_info(m.name) c",
  );
}

/** All that is stored, as text: the bytes of SQLite's files, or every row on PostgreSQL, the queues' included. */
export async function storedIn(database) {
  if (!isPostgres(database)) {
    const files = ["", "-wal", "-shm"].map((suffix) => database + suffix).filter(existsSync);
    return files.map((file) => readFileSync(file, "latin1")).join("");
  }
  const tables = await sql(database, "SELECT * FROM pg_tables WHERE schemaname IN ('countersign', 'bullmq')");
  const selects = tables.map(({ schemaname, tablename }) => `SELECT t::text FROM ${schemaname}.${tablename} t`);
  return (await sql(database, selects.join(" UNION ALL "))).map(({ t }) => t).join("\n");
}

/** `db` is open on the database. Resolves with the way to make it take writes again. */
export async function makeReadOnly(database, db) {
  if (isPostgres(database)) {
    // Not the queues' tables, or no test could wait for the work to come to rest.
    const refuse = "RAISE read_only_sql_transaction";
    const triggers = [...new Set((await columnsOf(database)).map(({ table_name }) => table_name))].map(
      (table) => `CREATE TRIGGER refuse BEFORE INSERT OR UPDATE OR DELETE ON ${table} EXECUTE FUNCTION refuse()`,
    );
    await sql(database, `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN ${refuse}; END'`);
    for (const each of triggers) await sql(database, each);
    return () =>
      sql(database, "CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'");
  }
  // SQLite obeys this as it is prepared. That it then returns no rows is of no matter.
  const set = (state) => db.query(`PRAGMA query_only = ${state}`).catch(() => {});
  await set("ON");
  return () => set("OFF");
}
