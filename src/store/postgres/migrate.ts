import type { Pool } from "pg";
import { CountersignError } from "../../workflow/errors.js";
import { type Dialect, migrations } from "../migrations.js";
import { patiently, SCHEMA } from "./pool.js";

const dialect: Dialect = {
  clustered: "",
  afterInsert: (table, statement) => `
    CREATE FUNCTION ${table}_added() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
      AS 'BEGIN ${statement.replaceAll("'", "''")}; RETURN NULL; END';
    CREATE TRIGGER ${table}_added AFTER INSERT ON ${table} FOR EACH ROW EXECUTE FUNCTION ${table}_added();`,
};

/** As in SQLite: text sorts by its bytes, whatever the server's locale, and an integer has 64 bits. */
function withSqliteTypes(sql: string): string {
  return sql.replace(/\bTEXT\b/g, 'TEXT COLLATE "C"').replace(/\bINTEGER\b/g, "BIGINT");
}

/** 0 for a database that Countersign has never used. A newer one than this release knows is refused. */
export async function formatOf(db: Pick<Pool, "query">): Promise<number> {
  const { rowCount } = await db.query(
    `SELECT 1 FROM pg_tables WHERE schemaname = '${SCHEMA}' AND tablename = 'format'`,
  );
  const format: number = rowCount ? (await db.query("SELECT version FROM format")).rows[0].version : 0;
  if (format <= migrations.length) return format;
  const message = "The PostgreSQL database was written by a newer Countersign. Upgrade this one to open it.";
  throw new CountersignError("database-too-new", message);
}

/** Of a new database. Another encoding would refuse the first emoji, long after the start. */
export async function refuseUnfit(pool: Pool): Promise<void> {
  const sql = `SELECT current_setting('server_encoding') AS encoding, has_database_privilege(current_database(), 'CREATE') AS "mayCreate"`;
  const [{ encoding, mayCreate }] = (await pool.query(sql)).rows;
  if (encoding === "UTF8" && mayCreate) return;
  const message = mayCreate
    ? `The PostgreSQL database has the encoding ${encoding}, which cannot hold all text. Create one with ENCODING 'UTF8'.`
    : "The user in DATABASE_URL may not create schemas in this PostgreSQL database. Make it the owner, or grant it CREATE.";
  throw new CountersignError("database", message);
}

/** In one transaction. Of replicas that start together, one migrates while the others wait. */
export async function migrate(pool: Pool): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query(patiently(`BEGIN; SELECT pg_advisory_xact_lock(hashtext('${SCHEMA} migrations'))`));
    const format = await formatOf(client);
    const create = `CREATE SCHEMA IF NOT EXISTS ${SCHEMA}; CREATE TABLE format AS SELECT 0 AS version`;
    const steps = migrations.slice(format).map((migration) => withSqliteTypes(migration(dialect)));
    const finish = `UPDATE format SET version = ${migrations.length}; COMMIT`;
    await client.query(patiently([...(format === 0 ? [create] : []), ...steps, finish].join(";")));
  } finally {
    // Closing the connection rolls back whatever is left.
    client.release(true);
  }
}
