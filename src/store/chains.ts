import { setImmediate as nextTurn } from "node:timers/promises";
import { type Head, WORKSPACE } from "./audit.js";
import type { Database, SqlValue } from "./database.js";

const RUNS_PER_PAGE = 200;

/** From `from` up to, but not including, `to`. */
export interface Period {
  from?: number;
  to?: number;
}

/** The runs that have an entry in the period. */
export async function* activeRuns(db: Database, { from, to }: Period): AsyncGenerator<string> {
  // With no period, no entry is passed over, whatever has been written into its time.
  const isWhole = from === undefined && to === undefined;
  const runs = eachByRun<{ run: string; active: number }>(
    db,
    `SELECT run_id AS run, MAX(CASE WHEN at >= ? AND at < ? THEN 1 ELSE 0 END) AS active
     FROM audit WHERE run_id > ? GROUP BY run_id ORDER BY run_id LIMIT ?`,
    [from ?? 0, to ?? Number.MAX_SAFE_INTEGER],
  );
  for await (const { run, active } of runs) if (run !== WORKSPACE && (isWhole || active)) yield run;
}

/** Where a run's own row says that its chain ends, and where it does end. Both are read at the same moment. */
export interface ChainEnd extends Head {
  lastSeq: number | null;
  lastHash: string | null;
}

const SELECT_ENDS = `
  SELECT id AS run, audit_count AS seq, audit_head AS hash,
    (SELECT MAX(seq) FROM audit WHERE run_id = id) AS "lastSeq",
    (SELECT hash FROM audit WHERE run_id = id ORDER BY seq DESC LIMIT 1) AS "lastHash"
  FROM runs`;

export async function* chainEnds(db: Database, only?: string): AsyncGenerator<ChainEnd> {
  if (only === undefined) yield* eachByRun<ChainEnd>(db, `${SELECT_ENDS} WHERE id > ? ORDER BY id LIMIT ?`, []);
  else yield* await db.query<ChainEnd>(`${SELECT_ENDS} WHERE id = ?`, [only]);
}

/** Pages through a query whose last two parameters are the run to go on after and the limit. */
async function* eachByRun<Row extends { run: string }>(
  db: Database,
  sql: string,
  params: SqlValue[],
): AsyncGenerator<Row> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const page: Row[] = await db.query(sql, [...params, after, RUNS_PER_PAGE]);
    yield* page;
    after = page[RUNS_PER_PAGE - 1]?.run;
    await nextTurn();
  }
}
