import Sqlite from "better-sqlite3";
import { workflow } from "countersign";
import { expect, test } from "vitest";
import { forgetOlderThan, forgetRuns, verifyDatabase, verifyExport } from "../../src/runtime/audit/index.js";
import { Engine } from "../../src/runtime/engine.js";
import { recorded } from "../audit/support.js";
import { countersign } from "../cli/support.js";
import { columnsOf, notSqlite, storedIn } from "../support/database.js";
import { step } from "../support/runtime.js";
import { testSlack } from "../support/slack.js";

const DAY = 86_400_000;

test("beside a running server, forgotten text is nowhere in the files and the record still verifies", async () => {
  const t = await recorded();
  const mark = (index) => `SECRET${index}X `;
  const ids = [];
  // Rows of many sizes, written out of order, leave copies behind as pages split.
  await Promise.all(
    Array.from({ length: 300 }, async (_, index) => {
      ids[index] = await t.cycle(mark(index).repeat(1 + ((index * 37) % 150)), mark(index).repeat(1 + (index % 20)));
    }),
  );
  const seal = await t.seal();
  const isForgotten = (_, index) => index % 3 === 0;
  expect((await t.cli(["runs", "forget", ...ids.filter(isForgotten)])).code).toBe(0);

  const left = new Set((await storedIn(t.database)).match(/SECRET\d+X /g));
  expect(left).toEqual(new Set(ids.map((_, index) => mark(index)).filter((_, index) => !isForgotten(_, index))));
  const verified = { ok: true, runs: 300, forgotten: 100 };
  expect(await verifyDatabase(t.db, seal)).toMatchObject(verified);
  expect(await verifyExport(await t.exported(), seal)).toMatchObject(verified);
  expect(await t.runtime.getRun(await t.cycle())).toMatchObject({ status: "completed" });
});

test.skipIf(notSqlite)("a stale copy that no row holds any more is removed too", async () => {
  const t = await recorded();
  const id = await t.cycle("SECRET");
  // Page splits leave such copies only now and then. A connection that does not zero what it deletes always does.
  await t.sql("INSERT INTO notes VALUES (?, 'task', 'name', ?)", id, "SECRET".repeat(20_000));
  await t.sql("DELETE FROM notes");
  await t.cli(`runs forget ${id}`);
  expect(await storedIn(t.database)).not.toContain("SECRET");
});

test("retainFor zeroes what it deletes", async () => {
  const t = await recorded(undefined, { retainFor: "1d" });
  const id = await t.cycle("SECRET ".repeat(2000));
  t.clock.advance(2 * DAY);
  await expect.poll(async () => (await t.runtime.audit(id)).at(-1).facts).toEqual({ reason: "retention" });
  await t.db.close();
  await t.runtime.close({ grace: 0 });
  expect(await storedIn(t.database)).not.toContain("SECRET");
});

test("what passed through Slack's inbox and outbox goes too", async () => {
  const t = await testSlack({ script: ["A SECRET draft.", "Another SECRET draft."] });
  const card = await t.draft("the SECRET launch");
  await t.reply(t.ben, card, "less SECRET please");
  await t.reply(t.ben, card, "reject: too SECRET");
  const { id } = await t.run();
  expect(await storedIn(t.database)).toContain("SECRET");
  const { stdout } = await countersign(`runs forget ${id} --json`, { env: { DATABASE_URL: t.database } });
  expect(JSON.parse(stdout)).toEqual({ forgotten: [id], copies: [], unsentNotes: 0 });
  await t.after(1000);
  expect(await storedIn(t.database)).not.toContain("SECRET");
});

test("so do a stall, an effect's result and mail that still waits", async () => {
  const fail = step("fail", async (input, ctx) => {
    await ctx.once("pay", () => input);
    throw new Error(input);
  });
  const t = await recorded([workflow({ name: "failing", start: fail }).build()]);
  const { id, status } = await t.start("SECRET");
  expect(status).toBe("stalled");
  await t.runtime.cancel(id, { by: "ana" });
  const { inbox, outbox } = t.visitor;
  await t.sql(
    "INSERT INTO posts (run_id, name, channel, tried_at, ts, digest) VALUES (?, 'card 1', 'C1', 0, '1.5', '')",
    id,
  );
  await t.db.commit([
    inbox.put({ id: "click", lane: "a", position: 1, runId: id, payload: "SECRET" }),
    inbox.put({ id: "reply", lane: "C1 1.5", position: 1, payload: "SECRET" }),
    inbox.put({ id: "other", lane: "C1 2.5", position: 1, payload: "kept" }),
    outbox.put({ id: "relay", lane: "b", position: 1, runId: id, payload: "SECRET" }),
    outbox.put({ id: "note", lane: "c", position: 1, payload: "kept" }),
  ]);
  expect((await t.cli(`runs forget ${id}`)).stdout).toContain("still waiting for Slack (1)");
  expect(await storedIn(t.database)).not.toContain("SECRET");
  expect(await t.sql("SELECT id FROM inbox WHERE payload IS NOT NULL UNION SELECT id FROM outbox ORDER BY id")).toEqual(
    [{ id: "note" }, { id: "other" }],
  );
});

test("every table that holds something of a run is emptied of it, or known to keep no content", async () => {
  const t = await recorded();
  const id = await t.cycle("x".repeat(500));
  await forgetRuns(t.visitor, [id], "ops");
  const holding = [];
  for (const { table_name, column_name } of await columnsOf(t.database)) {
    if (column_name !== "run_id") continue;
    if ((await t.sql(`SELECT 1 FROM ${table_name} WHERE run_id = ?`, id)).length) holding.push(table_name);
  }
  expect(holding.sort()).toEqual(["audit", "unsealed"]);
});

test("nothing is forgotten unless every run named has ended", async () => {
  const t = await recorded();
  const [ended, waiting] = [await t.cycle(), await t.start("open")];
  expect((await t.cli(`runs forget ${ended} ${waiting.id}`)).stderr).toContain(`${waiting.id} is waiting`);
  expect((await t.cli(`runs forget ${ended} nope`)).stderr).toContain("no run with the id nope");
  expect((await t.cli("runs forget")).code).toBe(2);
  expect((await t.runtime.getRun(ended)).outputs).toHaveLength(1);
});

test("a late reply is recorded without its words, and forgetting twice is recorded once", async () => {
  const t = await recorded();
  const id = await t.cycle();
  await t.cli(`runs forget ${id} ${id}`);
  await t.cli(`runs forget ${id}`);
  await t.runtime.respond(`${id}.2`, { decision: "revise", by: "ben", feedback: "SECRET" });
  expect((await t.runtime.audit(id)).slice(-3)).toMatchObject([
    { kind: "run.completed" },
    { kind: "run.forgotten", actor: "cli:ops", facts: { reason: "request" } },
    { kind: "response.refused", actor: "ben", content: undefined },
  ]);
  expect(await storedIn(t.database)).not.toContain("SECRET");
  expect(await verifyDatabase(t.db)).toMatchObject({ ok: true, forgotten: 1 });
});

test("runs that share the content through a resume are named", async () => {
  const t = await recorded();
  const first = await t.start("launch");
  const second = await t.runtime.resume(first.id, { by: "ana", from: 1 });
  await t.runtime.settled(second.id);
  const third = await t.runtime.resume(second.id, { by: "ana", from: 0 });
  expect((await forgetRuns(t.visitor, [second.id], "ops")).copies).toEqual([first.id, third.id]);
  expect((await t.cli(`runs forget ${first.id}`)).stdout).toContain(`still hold some of it: ${third.id}.`);
});

test.skipIf(notSqlite)(
  "a reader that keeps old pages alive makes forgetting fail aloud, and it can be repeated",
  async () => {
    const t = await recorded();
    const id = await t.cycle("SECRET");
    const reader = new Sqlite(t.database);
    reader.exec("BEGIN; SELECT * FROM runs");
    const { code, stderr } = await t.cli(`runs forget ${id}`);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/traces .* still reading .* again/)]);
    reader.close();
    expect((await t.cli(`runs forget ${id}`)).code).toBe(0);
    expect(await storedIn(t.database)).not.toContain("SECRET");
  },
);

test.skipIf(notSqlite)(
  "while another process holds the write lock, commits wait and the event loop goes on",
  async () => {
    const t = await recorded();
    const other = new Sqlite(t.database);
    other.exec("BEGIN IMMEDIATE");
    const started = t.start("launch");
    for (let turn = 0; turn < 5; turn++) await new Promise(setImmediate);
    expect(await t.runtime.listRuns()).toEqual([]);
    other.close();
    expect(await started).toMatchObject({ status: "waiting" });
  },
);

test("retention forgets what ended before the limit, and does not read it again", async () => {
  const t = await recorded();
  const waiting = await t.start("waiting");
  const cancelled = await t.start("cancelled");
  await t.runtime.cancel(cancelled.id, { by: "ana" });
  await Promise.all(Array.from({ length: 120 }, () => t.cycle("old")));
  t.clock.advance(1000);
  await t.cycle("old");
  t.clock.advance(DAY);
  await t.cycle("recent");
  expect(await forgetOlderThan(t.visitor, t.clock.now())).toBe(122);
  const titles = async () => (await t.runtime.listRuns({ limit: 200 })).map(({ title }) => title).filter(Boolean);
  expect(await titles()).toEqual(["waiting", "recent"]);

  let rowsRead = 0;
  const counting = {
    commit: (statements) => t.db.commit(statements),
    async query(...args) {
      const rows = await t.db.query(...args);
      rowsRead += rows.length;
      return rows;
    },
  };
  await t.answer(waiting.requests[0], "reject");
  expect(await forgetOlderThan(new Engine(counting, { workflows: [], clock: t.clock }), t.clock.now() + 1)).toBe(2);
  expect(rowsRead).toBeLessThan(20);
  expect(await titles()).toEqual([]);
  expect(await verifyDatabase(t.db)).toMatchObject({ ok: true, forgotten: 124 });
});
