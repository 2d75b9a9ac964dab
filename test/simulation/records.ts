import Sqlite from "better-sqlite3";

/** The database as plain SQL shows it, so that no check rests on the code that it checks. */
export function openRecords(path) {
  const db = new Sqlite(path);
  const prepared = new Map();
  function sql(text, ...params) {
    if (!prepared.has(text)) prepared.set(text, db.prepare(text));
    const statement = prepared.get(text);
    return statement.reader ? statement.all(...params) : statement.run(...params);
  }
  const expand = (run, text) =>
    text.replace(/\n([\w-]{43})/g, (_, digest) =>
      expand(run, sql("SELECT text FROM parts WHERE run_id = ? AND digest = ?", run, digest)[0].text),
    );
  return {
    sql,
    runs: () => sql("SELECT * FROM runs ORDER BY id").map((run) => ({ ...run, stall: JSON.parse(run.stall) })),
    requests: (run) =>
      sql("SELECT * FROM requests WHERE run_id = ? ORDER BY ordinal", run).map((row) => ({
        ...row,
        ...JSON.parse(row.progress),
        id: `${run}.${row.ordinal}`,
      })),
    contentOf: ({ run_id, content }) => expand(run_id, content),
    audit: (run) =>
      sql("SELECT * FROM audit WHERE run_id = ? ORDER BY seq", run).map((row) => ({
        ...JSON.parse(row.facts),
        ...row,
      })),
    close: () => db.close(),
  };
}
