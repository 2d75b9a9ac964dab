import { expect, test, vi } from "vitest";
import { openStorePool } from "../../src/store/postgres/pool.js";
import { testApi } from "../http/support.js";
import { columnsOf, sql } from "../support/database.js";

const COPIES = 1000;
/** Each has a row a person, a token or a day at most. */
const SMALL = ["editions", "format", "stand_ins", "token_days", "tokens"];
const VARIED = ["id", "run_id", "key", "lane", "ts", "who", "name"];

/** Fills every table with variations on its rows. */
async function multiply(database) {
  const columns = await columnsOf(database);
  for (const table of new Set(columns.map(({ table_name }) => table_name))) {
    // A trigger fills that one.
    if (table === "unsealed" || SMALL.includes(table)) continue;
    const names = columns.filter(({ table_name }) => table_name === table).map(({ column_name }) => column_name);
    const values = names.map((name) => (VARIED.includes(name) ? `${name} || n` : name));
    const rows = `SELECT ${values} FROM ${table}, generate_series(1, ${COPIES}) n`;
    await sql(database, `INSERT INTO ${table} (${names}) ${rows} ON CONFLICT DO NOTHING`);
  }
}

/** The tables that the statements would read whole, by the plan that the server keeps for any parameters. */
async function scansOf(database, statements) {
  const pool = openStorePool(database, 1);
  await pool.query("ANALYZE; SET plan_cache_mode = force_generic_plan");
  const scans = [];
  for (const text of statements) {
    const nulls = [];
    await pool.query(`DEALLOCATE ALL; PREPARE it AS ${text.replaceAll("?", () => `$${nulls.push("NULL")}`)}`);
    const { rows } = await pool.query(`EXPLAIN (FORMAT JSON) EXECUTE it${nulls.length > 0 ? `(${nulls})` : ""}`);
    const tables = [...wholeReads(rows[0]["QUERY PLAN"][0].Plan)].filter((table) => !SMALL.includes(table));
    if (tables.length > 0) scans.push(`${tables}: ${text}`);
  }
  await pool.end();
  return scans;
}

/** Walking a primary key with no condition is a scan by another name, unless a limit ends it. */
function* wholeReads(node, isLimited = false) {
  const walksKey = node["Index Name"]?.endsWith("_pkey") && !node["Index Cond"] && !isLimited;
  if (node["Node Type"] === "Seq Scan" || walksKey) yield node["Relation Name"] ?? node["Index Name"];
  for (const child of node.Plans ?? []) yield* wholeReads(child, node["Node Type"] === "Limit");
}

test("no statement of a review's cycle, the poll or a list reads a whole table, when it is small or large", async () => {
  const t = await testApi();
  const { db } = t.app.engine;
  const [query, commit] = [vi.spyOn(db, "query"), vi.spyOn(db, "commit")];
  await t.draft();
  await t.reply(t.ben, t.reviewCard(), "shorter");
  await t.click(t.ben, t.reviewCard(), "Approve");
  await t.ci.post("/reviews", { title: "Deploy?" }, { "idempotency-key": "one" });
  await t.after(5000);
  await t.done(t.ben.openHome());
  for (const filter of ["", "status=waiting", "stalled=true"]) await t.ci.read(`/runs?${filter}`);
  await t.stop();

  const written = commit.mock.calls.flatMap(([statements]) => statements.map(({ sql }) => sql));
  const statements = new Set([...query.mock.calls.map(([text]) => text), ...written]);
  expect(statements.size).toBeGreaterThan(40);
  // A plan that is made while a table is small is kept while it grows.
  expect(await scansOf(t.database, statements)).toEqual([]);
  await multiply(t.database);
  expect(await scansOf(t.database, statements)).toEqual([]);
});
