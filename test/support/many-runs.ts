import Sqlite from "better-sqlite3";

/** Rows for the run list alone, all of them old. Every seventh waits, and one in a hundred is of the workflow "rare". */
export function addRuns(database, count) {
  const db = new Sqlite(database);
  db.prepare(
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
     INSERT INTO runs (id, workflow, requester, created_at, version, title, status, since, step, request_count, audit_count, audit_head)
     SELECT printf('%016d', n), IIF(n % 100 = 0, 'rare', 'draft'), 'U0ANA', n, 1, 'Run ' || n,
            IIF(n % 7 = 0, 'waiting', 'completed'), n, 0, 0, 0, '' FROM numbers`,
  ).run(count);
  db.close();
}
