import assert from "node:assert/strict";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { inTempDir } from "./measure.js";

/** Gives `work` a new database's address, and a way to read its size in bytes. */
export function withSqlite(work) {
  return inTempDir((dir) => {
    const path = join(dir, "runs.db");
    return work(path, () => {
      const db = new Sqlite(path, { readonly: true });
      const bytes = db.pragma("page_count", { simple: true }) * db.pragma("page_size", { simple: true });
      db.close();
      return bytes;
    });
  });
}

/** The same, on a PostgreSQL server. */
export async function withPostgres(server, work, name = "bench") {
  const admin = new pg.Client(server.url);
  await admin.connect();
  const value = async (sql) => Object.values((await admin.query(sql)).rows[0])[0];
  try {
    for (const setting of ["fsync", "synchronous_commit"]) assert.equal(await value(`SHOW ${setting}`), "on");
    await admin.query(`CREATE DATABASE ${name}`);
    return await work(new URL(name, server.url).href, async () =>
      Number(await value(`SELECT pg_database_size('${name}')`)),
    );
  } finally {
    await admin.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    await admin.end();
  }
}
