import { readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { humanReview, StepError, workflow } from "countersign";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { Engine } from "../../src/runtime/engine.js";
import { Runtime } from "../../src/runtime/runtime.js";
import { Conflict } from "../../src/store/database.js";
import { Parts } from "../../src/store/parts.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import { storable } from "../../src/workflow/json.js";
import { connect, newDatabase, notSqlite } from "../support/database.js";
import { announcements, gate, step, tempDir, testRuntime } from "../support/runtime.js";

function open(path = join(tempDir(), "test.db"), role = "driver") {
  const db = openSqlite(path, role);
  onTestFinished(() => db.close());
  return { db, path };
}
const note = (name) => ({
  sql: "INSERT INTO notes (run_id, task, name, value) VALUES ('r', 't', ?, '1')",
  params: [name],
});

describe("commits", () => {
  test.skipIf(notSqlite)("are written ahead and synced in full", async () => {
    const { db } = open();
    expect([await db.query("PRAGMA journal_mode"), await db.query("PRAGMA synchronous")]).toEqual([
      [{ journal_mode: "wal" }],
      [{ synchronous: 2 }],
    ]);
  });

  test.skipIf(notSqlite)("that are ready together share one transaction", async () => {
    const { db, path } = open();
    const pagesLogged = () => Math.floor(statSync(`${path}-wal`).size / 2048);
    const before = pagesLogged();
    await Promise.all(Array.from({ length: 50 }, (_, n) => db.commit([note(`n${n}`)])));
    expect(pagesLogged() - before).toBeLessThan(5);
  });

  test("one that fails is undone whole and takes no other with it", async () => {
    const db = await connect(await newDatabase(), "driver");
    await db.commit([note("0")]);
    const unmatched = { sql: "DELETE FROM runs WHERE id = 'none'", params: [], guard: true };
    const results = await Promise.allSettled(
      [[note("a")], [note("b"), note("0")], [note("c"), unmatched], [note("d")]].map((commit) => db.commit(commit)),
    );
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected", "fulfilled"]);
    expect(results[2].reason).toBeInstanceOf(Conflict);
    expect(await db.query("SELECT name FROM notes ORDER BY name")).toEqual([
      { name: "0" },
      { name: "a" },
      { name: "d" },
    ]);
  });

  test("a run that another process cancels takes no stale commit from its driver", async () => {
    const writing = gate();
    const t = await testRuntime([announcements({ beforeRewrite: writing.pass }).flow]);
    const run = await t.start("launch");
    await t.runtime.respond(run.requests[0].id, { decision: "revise", feedback: "shorter", by: "ben" });
    await writing.reached;
    await new Runtime(new Engine(await connect(t.database), { workflows: [] })).cancel(run.id, { by: "admin" });
    const settled = t.runtime.settled(run.id);
    writing.open();
    await nextTurn();
    t.clock.advance(1000);
    expect(await settled).toMatchObject({ status: "cancelled", requests: [] });
    expect(await t.sql("SELECT ordinal FROM requests")).toHaveLength(1);
  });

  test("another process cannot cancel a run in mid-effect, even in a retry that nobody asked for", async () => {
    const paying = gate();
    let attempts = 0;
    const busy = new StepError("busy", "Busy.", { transient: true, retryAfterMs: 120_000 });
    const pay = step("pay", (_, ctx) => (++attempts === 1 ? Promise.reject(busy) : ctx.once("pay", paying.pass)));
    const t = await testRuntime([workflow({ name: "flow", start: pay }).build()]);
    const { id } = await t.start(null);
    t.clock.advance(120_000);
    await paying.reached;
    const visitor = new Runtime(new Engine(await connect(t.database), { workflows: [], clock: t.clock }));
    await expect(visitor.cancel(id, { by: "admin" })).rejects.toThrow("in the middle of an effect");
  });
});

describe.skipIf(notSqlite)("opening", () => {
  test("a new file is private to its owner", () => {
    const { path } = open();
    expect([path, `${path}-wal`].map((file) => statSync(file).mode & 0o077)).toEqual([0, 0]);
  });

  test("a second driver is refused under any name for the file; a visitor is not", () => {
    const { path } = open();
    symlinkSync(path, `${path}.link`);
    expect(() => open(`${path}.link`)).toThrow("already running on");
    expect(() => open(path, "visitor")).not.toThrow();
  });

  test("a newer format is refused untouched, and so is a file that is no database", () => {
    const [newer, other] = ["newer.db", "notes.txt"].map((name) => join(tempDir(), name));
    new Sqlite(newer).exec("PRAGMA user_version = 999").close();
    writeFileSync(other, "These are not the rows you are looking for.");
    const before = [newer, other].map((file) => readFileSync(file));
    expect(() => open(newer)).toThrow("written by a newer Countersign");
    expect(() => open(other)).toThrow("cannot be opened: file is not a database");
    expect([newer, other].map((file) => readFileSync(file))).toEqual(before);
  });
});

test.skipIf(notSqlite)(
  "a review of 2 KB with one revision takes 12 KB at most, its audit record included",
  async () => {
    const text = (version) => `Version ${version}. `.padEnd(2048, "Some words. ");
    const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "Draft", body }) });
    const [write, rewrite] = ["write", "rewrite"].map((id) => step(id, () => text(id)));
    const publish = step("publish", ({ request }) => request.subject);
    const flow = workflow({ name: "flow", start: write }).edge(write, review).edge(review.revised, rewrite);
    const t = await testRuntime([flow.edge(rewrite, review).edge(review.approved, publish).build()]);
    const size = async () => (await t.sql("SELECT SUM(pgsize) AS bytes FROM dbstat"))[0].bytes;
    async function cycle() {
      const revised = await t.answer((await t.start(null)).requests[0], "revise", { feedback: "shorter" });
      return (await t.answer(revised.requests[0], "approve")).outputs;
    }
    const empty = await size();
    expect(await Promise.all(Array.from({ length: 100 }, cycle))).toEqual(Array(100).fill([text("rewrite")]));
    expect(((await size()) - empty) / 100).toBeLessThan(12 * 1024);
  },
);

describe("parts", () => {
  test("any JSON value comes back the same", async () => {
    const db = await connect(await newDatabase(), "driver");
    const long = fc.string({ unit: "binary", minLength: 100, maxLength: 600 });
    const value = fc.oneof(
      fc.jsonValue(),
      fc.array(fc.oneof(long, fc.jsonValue()), { maxLength: 60, size: "max" }),
      fc.dictionary(long, long),
    );
    await fc.assert(
      fc.asyncProperty(value, async (original) => {
        const statements = [];
        const text = new Parts(db, "run").pack(storable([original, `\n${"a".repeat(43)}`, "\ud800"]), statements);
        await db.commit(statements);
        expect(JSON.stringify(await new Parts(db, "run").unpack(text, "It"))).toBe(
          JSON.stringify([original, `\n${"a".repeat(43)}`, "\ud800"]),
        );
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test("appending to a long list stores little more than the new entry", async () => {
    const db = await connect(await newDatabase(), "driver");
    const parts = new Parts(db, "run");
    const list = Array.from({ length: 2000 }, (_, n) => ({ role: "user", content: `message ${n}` }));
    const [first, second] = [[], []];
    parts.pack(list, first);
    await db.commit(first);
    parts.pack([...list, { role: "user", content: "one more" }], second);
    expect(second.map(({ params }) => params[2]).join("").length).toBeLessThan(1500);
  });

  test.each([0, 777])("removing item %i of a long list stores little of the rest again", async (place) => {
    const db = await connect(await newDatabase(), "driver");
    const parts = new Parts(db, "run");
    const list = Array.from({ length: 2000 }, (_, visit) => ({
      node: "review",
      visit,
      open: ["review"],
      parked: true,
    }));
    const [first, second] = [[], []];
    parts.pack(list, first);
    await db.commit(first);
    const shorter = list.toSpliced(place, 1);
    const text = parts.pack(shorter, second);
    await db.commit(second);
    expect(second.map(({ params }) => params[2]).join("").length + text.length).toBeLessThan(8000);
    expect(await new Parts(db, "run").unpack(text, "It")).toEqual(shorter);
  });

  test("the long strings of a growing list are each encoded once", () => {
    const parts = new Parts(open().db, "run");
    const list = Array.from({ length: 50 }, (_, n) => `${n}`.padEnd(2000));
    const stringify = vi.spyOn(JSON, "stringify");
    onTestFinished(() => stringify.mockRestore());
    for (const length of list.keys()) parts.pack(list.slice(0, length + 1), []);
    expect(stringify.mock.calls.map(([value]) => value)).toEqual(list);
  });

  test("a long string whose first commit was never made is stored by the next", async () => {
    const db = await connect(await newDatabase(), "driver");
    const [parts, long, statements] = [new Parts(db, "run"), "word ".repeat(1000), []];
    parts.pack(long, []);
    const text = parts.pack(long, statements);
    await db.commit(statements);
    expect(await new Parts(db, "run").unpack(text, "It")).toBe(long);
  });
});
