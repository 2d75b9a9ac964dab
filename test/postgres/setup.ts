import { readFileSync, writeFileSync } from "node:fs";
import { startPostgres } from "../../scripts/postgres.js";
import { openDatabase } from "../../src/store/open.js";
import { openStorePool } from "../../src/store/postgres/pool.js";

/** The one user that needs a password. */
export const GUARDED = "guarded";

/** One server for the project, with a migrated database that each test clones. */
export default async function setup({ provide }) {
  const server = await startPostgres({
    fsync: "off",
    full_page_writes: "off",
    autovacuum: "off",
    max_connections: 400,
  });
  try {
    const pool = openStorePool(server.url, 1);
    const [{ hba_file: rules }] = (await pool.query("SHOW hba_file")).rows;
    writeFileSync(rules, `host all ${GUARDED} all scram-sha-256\n${readFileSync(rules, "utf8")}`);
    await pool.query(`CREATE ROLE ${GUARDED} LOGIN; SELECT pg_reload_conf()`);
    await pool.query("CREATE DATABASE migrated").finally(() => pool.end());
    const template = new URL("/migrated", server.url).href;
    const db = await openDatabase(template, "driver");
    await db.fleet.join(0, () => {}).finally(() => db.close());
    provide("template", template);
  } catch (error) {
    await server.remove();
    throw error;
  }
  return server.remove;
}
