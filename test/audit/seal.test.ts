import { expect, test } from "vitest";
import { auditWorkspace, sealRuns, verifyDatabase, WORKSPACE } from "../../src/runtime/audit/index.js";
import { auditOf } from "../../src/store/audit.js";
import { Conflict } from "../../src/store/database.js";
import { lastMark, setMark } from "../../src/store/marks.js";
import { connect } from "../support/database.js";
import { recorded } from "./support.js";

const sealedRuns = async (db) => (await auditOf(db, WORKSPACE)).map(({ facts }) => facts.heads.map(([run]) => run));

test("a seal holds the runs that changed, and none is written when nothing did", async () => {
  const t = await recorded();
  expect(await t.seal()).toBeUndefined();
  const [one, two] = [await t.start("one"), await t.start("two")];
  const first = await t.seal();
  expect(first).toMatch(/^1:[\da-f]{64}$/);
  expect(await t.seal()).toBe(first);
  await t.answer(two.requests[0], "approve");
  expect(await t.seal()).toMatch(/^2:/);
  expect(await sealedRuns(t.db)).toEqual([[one.id, two.id], [two.id]]);
});

test("a run that moves on while it is being sealed is in the next seal", async () => {
  const t = await recorded();
  const run = await t.start("one");
  const slow = {
    query: (...args) => t.db.query(...args),
    async commit(statements) {
      await t.answer(run.requests[0], "approve");
      await t.db.commit(statements);
    },
  };
  const early = await verifyDatabase(t.db, await sealRuns(slow, t.clock));
  expect(early.vouchedFor).toBeLessThan(early.entries);
  const late = await verifyDatabase(t.db, await t.seal());
  expect(late).toMatchObject({ ok: true, vouchedFor: late.entries });
});

test("many runs are sealed a page at a time", async () => {
  const t = await recorded();
  const runs = await Promise.all(Array.from({ length: 450 }, (_, index) => t.start(`topic ${index}`)));
  const seal = await t.seal();
  const pages = await sealedRuns(t.db);
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flat()).toEqual(runs.map(({ id }) => id).sort());
  expect(await verifyDatabase(t.db, seal)).toMatchObject({ ok: true, runs: 450 });
});

test("writers on two connections each get their place in the workspace chain", async () => {
  const t = await recorded();
  const other = await connect(t.database);
  const names = [..."abcdefgh"];
  await Promise.all(
    names.map((actor, index) =>
      auditWorkspace(index % 2 ? t.db : other, 5, { kind: "stand-in.named", actor }, [setMark(actor, index)]),
    ),
  );
  expect((await auditOf(t.db, WORKSPACE)).map(({ actor }) => actor).sort()).toEqual(names);
  expect(await lastMark(t.db, "h")).toBe(7);
  expect(await verifyDatabase(t.db)).toMatchObject({ ok: true, entries: 8 });
});

test("a conflict in what is committed alongside reaches the caller, and nothing is recorded", async () => {
  const t = await recorded();
  const stale = { sql: "DELETE FROM marks WHERE name = ?", params: ["none"], guard: true };
  await expect(auditWorkspace(t.db, 5, { kind: "stand-in.ended" }, [stale])).rejects.toThrow(Conflict);
  expect(await auditOf(t.db, WORKSPACE)).toEqual([]);
});
