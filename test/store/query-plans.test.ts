import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import * as audit from "../../src/store/audit.js";
import { readBacklog } from "../../src/store/backlog.js";
import { activeRuns, chainEnds } from "../../src/store/chains.js";
import { eraseContent } from "../../src/store/erasure.js";
import { involvementOf } from "../../src/store/involvement.js";
import * as mail from "../../src/store/mail.js";
import * as posts from "../../src/store/posts.js";
import { eachRecord, updateRecord } from "../../src/store/records.js";
import * as requests from "../../src/store/requests.js";
import { listRuns, ROWS_PER_TURN } from "../../src/store/run-lists.js";
import * as runs from "../../src/store/runs.js";
import { insertWorkspaceRow } from "../../src/store/seals.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import { activeStandIns, principalsOf } from "../../src/store/stand-ins.js";
import { findToken, listTokens } from "../../src/store/tokens.js";
import { addRuns } from "../support/many-runs.js";
import { tempDir } from "../support/runtime.js";

/** The statements that may read a whole table or index, or sort, and why. */
const EXCUSED = [
  [
    /FROM runs WHERE TRUE ORDER BY id \w+ LIMIT \?( OFFSET \d+)? → SCAN runs USING INDEX sqlite_autoindex_runs_1$/,
    "In the key's order, up to the limit",
  ],
  [
    /WHERE TRUE AND (workflow = \?|origin IS NOT NULL) ORDER BY id \w+ LIMIT \? → SCAN runs USING INDEX sqlite_autoindex_runs_1$/,
    "Only if all runs fit in one stretch",
  ],
  [/^UPDATE inbox .*run_id = \? .* → SCAN inbox USING INDEX inbox_due$/, "Forgetting a run reads the unhandled mail"],
  [
    /FROM outbox( WHERE run_id (= \?|IS NULL))? → SCAN outbox$/,
    "For forgetting and a scrape. It holds only unsent mail",
  ],
  [/WHERE fault IS NOT NULL AND .* → SCAN \w+ USING INDEX \w+box_faults$/, "That index holds only faults"],
  [/^SELECT stall AS trouble/, "A scrape groups what is stalled or at fault"],
  [/FROM tokens ORDER BY name → SCAN tokens$/, "It lists them all"],
  [/FROM stand_ins WHERE ends_at > \? ORDER BY principal → SCAN stand_ins$/, "One row a person at most"],
  [/^INSERT INTO editions/, "One row a deploy, counted once a deploy"],
  [/LIMIT \d+\) AS (nearest|stretch)\b.* → SCAN \1$/, "Reads a subquery that has a limit"],
];

/** These have tables of their own, or work on a whole file. */
const OTHER_SQL = /^(sandbox|store.(postgres|sqlite|migrations))/;
const LITERAL =
  /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:\$\{(?:[^{}`]|`[^`]*`)*\}|[^`\\]|\\.)*`/g;
const HOLE = /\$\{(?:[^{}`]|`[^`]*`)*\}/;
const SQL = /\b(SELECT|UPDATE \S+ SET|DELETE FROM|INSERT INTO|WHERE|ORDER BY)\b|\w [=<>]=? \?(?![.?:])/;

const tidy = (sql) => sql.replace(/\s+/g, " ").trim();

function sqlInSource() {
  const src = join(import.meta.dirname, "../../src");
  return readdirSync(src, { recursive: true })
    .filter((name) => name.endsWith(".ts") && !OTHER_SQL.test(name))
    .flatMap((name) => readFileSync(join(src, name), "utf8").match(LITERAL) ?? [])
    .filter((literal) => !literal.startsWith("/") && SQL.test(literal))
    .map((literal) => tidy(literal.slice(1, -1)));
}

/** Every statement that is put together from pieces, in each of its shapes. */
async function composedSql() {
  const made = [];
  const note = (...statements) => made.push(...statements.map(({ sql }) => tidy(sql)));
  let rows = [];
  const db = {
    async query(sql) {
      note({ sql });
      return rows.splice(0);
    },
    commit: async (statements) => note(...statements),
  };
  const store = { db, runId: "run" };
  const drain = async (pages, firstPage = []) => {
    rows = firstPage;
    for await (const _ of pages);
  };

  for (const program of [undefined, "token:ci"])
    for (const status of [undefined, "waiting"])
      for (const { workflow, shown } of [{}, { workflow: "draft" }, { shown: true }])
        for (const after of [undefined, { id: "run", since: 0 }])
          for (const newestFirst of [false, true]) {
            rows = workflow || shown ? [{ id: "end of a stretch" }] : [];
            await listRuns(db, { program, status, workflow, shown, after, newestFirst });
            await listRuns(db, { program, status, workflow, shown, after, newestFirst });
          }
  await runs.findRun(db);
  await runs.findRunIfChanged(db);
  note(runs.saveRun({ version: 1 }), runs.saveRun({ version: 2 }), ...eraseContent());

  for (const box of ["inbox", "outbox"]) {
    note(mail.putMail(box, {}), mail.finishMail(box, {}), mail.hastenMail(box));
    note(...mail.deferMail(box, {}), ...mail.deferMail(box, {}, 0, 0, {}));
    for (const read of [mail.mailInLane, mail.hasMail, mail.dueLanes, mail.faultyMail]) await read(db, box, {});
  }
  for (const read of [
    requests.findRequest,
    requests.latestOfSeries,
    requests.latestRequest,
    requests.latestOfCard,
    requests.openRequests,
    requests.allRequests,
  ])
    await read(store);
  for (const read of [posts.postsOf, posts.findPost, posts.postAt]) await read(db);
  for (const search of [posts.livePostsIn, posts.undrawnPostsIn]) {
    rows = [{ ts: "1" }];
    await search(db);
  }
  for (const read of [findToken, listTokens, activeStandIns, principalsOf, audit.entriesAfter, readBacklog])
    await read(db);
  for (const role of ["awaited", "started"]) await involvementOf(db, "ana", role);
  note(posts.saveFirstPost({}), insertWorkspaceRow({}));

  await drain(audit.chainRows(db), Array(200).fill({}));
  await drain(eachRecord(db, "orders", ""), Array(500).fill({ key: "" }));
  for (const pages of [activeRuns(db, {}), chainEnds(db), chainEnds(db, "run")]) await drain(pages);
  for (const after of ["new", undefined]) {
    rows = [{ value: "old" }];
    await updateRecord(db, "orders", "key", () => after);
  }
  return made;
}

async function planner() {
  const path = join(tempDir(), "runs.db");
  await openSqlite(path, "driver").close();
  const db = new Sqlite(path);
  onTestFinished(() => db.close());
  return (sql) =>
    db
      .prepare(`EXPLAIN QUERY PLAN ${sql}`)
      .all(sql.match(/\?/g)?.map(() => "") ?? [])
      .map(({ detail }) => detail);
}

test("no statement reads a whole table or sorts, but for those with a reason", async () => {
  const planOf = await planner();
  const composed = await composedSql();
  const isPartOfOne = (literal) => {
    const pieces = literal.split(HOLE);
    return composed.some((sql) => pieces.every((piece) => sql.includes(piece.trim())));
  };
  // A piece that no call above has used fails here, as a syntax error.
  const all = [...new Set([...composed, ...sqlInSource().filter((literal) => !isPartOfOne(literal))])];
  const costly = all.flatMap((sql) => {
    expect(() => planOf(sql), `Add what makes this to composedSql: ${sql}`).not.toThrow();
    const steps = planOf(sql).filter((step) =>
      /^SCAN (?!CONSTANT)|^SEARCH \w+ USING [^(]*$|TEMP B-TREE|AUTOMATIC/.test(step),
    );
    return steps.length > 0 ? [`${sql} → ${steps.join("; ")}`] : [];
  });

  expect(all.length).toBeGreaterThan(100);
  expect(costly.filter((line) => !EXCUSED.some(([pattern]) => pattern.test(line)))).toEqual([]);
  expect(EXCUSED.filter(([pattern]) => !costly.some((line) => pattern.test(line)))).toEqual([]);
});

test("a search with no index finds the same across its stretches", async () => {
  const path = join(tempDir(), "runs.db");
  const db = openSqlite(path, "driver");
  onTestFinished(() => db.close());
  const count = 2.5 * ROWS_PER_TURN;
  addRuns(path, count);
  const rare = Array.from({ length: count / 100 }, (_, n) => (n + 1) * 100);
  const listed = async (filter) =>
    (await listRuns(db, { workflow: "rare", limit: 200, ...filter })).map(({ since }) => since);
  expect(await listed({ limit: 70 })).toEqual(rare.slice(0, 70));
  expect(await listed({ newestFirst: true })).toEqual(rare.toReversed());
  expect(await listed({ status: "completed" })).toEqual(rare.filter((n) => n % 7 !== 0));

  const sql = `INSERT INTO posts (run_id, name, channel, tried_at, ts, digest)
               SELECT id, 'card 1', 'C0NEWS', since, id, IIF(workflow = 'rare', '', 'drawn') FROM runs`;
  await db.commit([{ sql, params: [] }]);
  expect((await posts.undrawnPostsIn(db, "C0NEWS")).map(({ triedAt }) => triedAt)).toEqual(rare);
});
