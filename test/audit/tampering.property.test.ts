import fc from "fast-check";
import { expect, test } from "vitest";
import { auditWorkspace, exportAudit, verifyDatabase, verifyExport } from "../../src/runtime/audit/index.js";
import { emptyHead, insertRow, rowAfter, WORKSPACE, wholeChain } from "../../src/store/audit.js";
import { IN_MEMORY, openSqlite } from "../../src/store/sqlite/index.js";
import { collect, recorded } from "./support.js";

const SEED = { seed: 4, numRuns: 300 };

/** Three runs and a stand-in under two seals. `copy` gives a database that holds the same. */
async function sealedRecord() {
  const t = await recorded();
  const waiting = await t.start("waiting");
  await t.cycle("first");
  await t.seal();
  await auditWorkspace(t.db, t.clock.now(), { kind: "stand-in.named", actor: "ben", facts: { standIn: "cy" } });
  await t.answer(waiting.requests[0], "revise", { feedback: "warmer" });
  await t.cycle("second");
  const seal = await t.seal();
  const inserts = [];
  for (const table of ["runs", "audit"]) {
    for (const row of await t.sql(`SELECT * FROM ${table}`))
      inserts.push({
        sql: `INSERT INTO ${table} VALUES (${Object.keys(row).map(() => "?")})`,
        params: Object.values(row),
      });
  }
  const copy = async () => {
    const db = openSqlite(IN_MEMORY, "driver");
    await db.commit(inserts);
    return db;
  };
  const rows = await t.db.query("SELECT run_id AS run, * FROM audit ORDER BY run_id, seq");
  return { t, seal, rows, copy };
}

const where = (sql, { run, seq }, ...params) => ({
  sql: `${sql} WHERE run_id = ? AND seq = ?`,
  params: [...params, run, seq],
});

test("a changed, removed or moved entry is named, in the database and in an export made from it", async () => {
  const { rows, copy } = await sealedRecord();
  const row = fc.constantFrom(...rows);
  const column = fc.constantFrom("at", "kind", "actor", "facts", "content", "hash");
  const value = fc.oneof(fc.string(), fc.json(), fc.nat());
  const changed = fc
    .tuple(row, column, value)
    .filter(([row, column, value]) => `${row[column]}` !== `${value}`)
    .map(([row, column, value]) => ({ row, edits: [where(`UPDATE audit SET ${column} = ?`, row, value)] }));
  const emptied = fc
    .constantFrom(...rows.filter(({ content }) => content))
    .map((row) => ({ row, edits: [where("UPDATE audit SET content = NULL", row)] }));
  const inner = fc.constantFrom(...rows.filter(({ run }, index) => rows[index + 1]?.run === run));
  const removed = inner.map((row) => ({ row, edits: [where("DELETE FROM audit", row)] }));
  const swapped = inner.map((row) => ({
    row,
    edits: [
      where("UPDATE audit SET seq = 0", row),
      where("UPDATE audit SET seq = seq - 1", { ...row, seq: row.seq + 1 }),
      where("UPDATE audit SET seq = ?", { ...row, seq: 0 }, row.seq + 1),
    ],
  }));

  await fc.assert(
    fc.asyncProperty(fc.oneof(changed, changed, emptied, removed, swapped), async ({ row, edits }) => {
      const db = await copy();
      await db.commit(edits);
      expect(await verifyDatabase(db)).toMatchObject({ ok: false, run: row.run, seq: row.seq });
      const line = rows.indexOf(row) + 1;
      expect(await verifyExport(exportAudit(db))).toMatchObject({ ok: false, line });
      await db.close();
    }),
    SEED,
  );
});

test("whoever rewrites or cuts a run and works all its hashes out again is found by the posted seal", async () => {
  const { rows, seal, copy } = await sealedRecord();
  const forgery = fc.record({
    row: fc.constantFrom(...rows.filter(({ run }) => run !== WORKSPACE)),
    cut: fc.boolean(),
    resealed: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(forgery, async ({ row, cut, resealed }) => {
      const db = await copy();
      const chain = await wholeChain(db, row.run);
      let head = chain[row.seq - 2] ?? emptyHead(row.run);
      const forged = (cut ? [] : chain.slice(row.seq - 1)).map(({ at, kind }) => {
        head = rowAfter(head, at, { kind, actor: "forger" });
        return insertRow(head);
      });
      await db.commit([
        { sql: "DELETE FROM audit WHERE run_id = ? AND seq >= ?", params: [row.run, row.seq] },
        ...forged,
        { sql: "UPDATE runs SET audit_count = ?, audit_head = ? WHERE id = ?", params: [head.seq, head.hash, row.run] },
        { sql: "DELETE FROM runs WHERE audit_count = 0", params: [] },
      ]);
      if (resealed) {
        await db.commit([{ sql: "DELETE FROM audit WHERE run_id = ?", params: [WORKSPACE] }]);
        for (const at of [1, 2, 3]) await auditWorkspace(db, at, { kind: "runs.sealed", facts: { heads: [] } });
      }
      // With the seals replaced too, the database agrees with itself.
      expect((await verifyDatabase(db)).ok).toBe(resealed);
      const named = { ok: false, run: resealed ? WORKSPACE : row.run };
      expect(await verifyDatabase(db, seal)).toMatchObject(named);
      expect(await verifyExport(exportAudit(db), seal)).toMatchObject(named);
      await db.close();
    }),
    { ...SEED, numRuns: 80 },
  );
});

test("no edit of an export's lines passes", async () => {
  const { t, seal } = await sealedRecord();
  const lines = await t.exported();
  expect(await verifyExport(lines, seal)).toMatchObject({ ok: true, entries: lines.length - 1 });
  const index = fc.nat(lines.length - 1);
  const edited = fc.oneof(
    fc.tuple(index, index).map(([from, count]) => lines.toSpliced(from, count + 1)),
    fc.tuple(index, index).map(([from, to]) => lines.toSpliced(from, 1).toSpliced(to, 0, lines[from])),
    fc.tuple(index, index).map(([from, to]) => lines.toSpliced(to, 0, lines[from])),
    fc.tuple(index, fc.nat(), fc.constantFrom(...'019afxZ",')).map(([line, place, character]) => {
      const characters = [...lines[line].trim()];
      return lines.with(line, `${characters.with(place % characters.length, character).join("")}\n`);
    }),
  );
  await fc.assert(
    fc.asyncProperty(edited, async (edit) => {
      fc.pre(edit.join("") !== lines.join(""));
      expect((await verifyExport(edit)).ok).toBe(false);
    }),
    { ...SEED, numRuns: 1000 },
  );
});

test("whatever is recorded verifies, stored and exported", async () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\ud800", "\0", "\u2028", "__proto__", "12"));
  const facts = fc.dictionary(text, fc.oneof(text, fc.jsonValue({ maxDepth: 2 })));
  const event = fc.record(
    { kind: fc.constant("event"), actor: text, facts, content: facts },
    { requiredKeys: ["kind"] },
  );
  await fc.assert(
    fc.asyncProperty(event, fc.double({ min: 0, max: 4e12, noNaN: true }), async (event, at) => {
      const db = openSqlite(IN_MEMORY, "driver");
      await auditWorkspace(db, at, event);
      expect(await verifyDatabase(db)).toMatchObject({ ok: true, entries: 1 });
      const lines = (await collect(exportAudit(db))).join("").split(/[\n\r\u0085\u2028\u2029]/);
      expect(await verifyExport(lines)).toMatchObject({ ok: true, entries: 1 });
      await db.close();
    }),
    { ...SEED, numRuns: 150 },
  );
});
