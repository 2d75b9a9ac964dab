import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { executor, humanReview, inThread, openRuntime, workflow } from "countersign";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { layOutChanges, layOutPages } from "../../src/slack/text/layout.js";
import { markdownPages } from "../../src/slack/text/markdown.js";
import { emptyHead, insertRow, rowAfter, WORKSPACE } from "../../src/store/audit.js";
import { Parts } from "../../src/store/parts.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import { tempDir } from "../support/runtime.js";

/** Counts the calls of `note` in each turn of the event loop. */
function tally() {
  const counts = [];
  let count = 0;
  return {
    counts,
    note() {
      if (count++ === 0) setImmediate(() => (count = counts.push(count) * 0));
    },
  };
}

async function open(database, flow) {
  const runtime = await openRuntime({ database, workflows: [flow] });
  onTestFinished(() => runtime.close({ grace: 0 }));
  return runtime;
}

test("a wide superstep lets others have a turn, and keeps its order", async () => {
  const { counts, note } = tally();
  const numbers = Array.from({ length: 500 }, (_, n) => n);
  const split = executor({
    id: "split",
    input: z.null(),
    sends: z.number(),
    run: (_, ctx) => void numbers.map((n) => ctx.send(n)),
  });
  const work = executor({ id: "work", input: z.number(), run: (n) => note() ?? n });
  const runtime = await open(":memory:", workflow({ name: "wide", start: split }).edge(split, work).build());
  const { outputs } = await runtime.settled((await runtime.start("wide", null, { by: "ana" })).id);
  expect(outputs).toEqual(numbers);
  expect(Math.max(...counts)).toBeLessThanOrEqual(200);
});

test("runs that a restart finds in mid-step are not all taken up in one turn", async () => {
  const { counts, note } = tally();
  const flow = (run) => workflow({ name: "one", start: executor({ id: "step", input: z.null(), run }) }).build();
  const database = join(tempDir(), "runs.db");
  const first = await open(
    database,
    flow(() => new Promise(() => {})),
  );
  const runs = await Promise.all(Array.from({ length: 400 }, () => first.start("one", null, { by: "ana" })));
  await first.close({ grace: 0 });
  const second = await open(database, flow(note));
  const statuses = await Promise.all(runs.map(async ({ id }) => (await second.settled(id)).status));
  expect(new Set(statuses)).toEqual(new Set(["completed"]));
  expect(Math.max(...counts)).toBeLessThanOrEqual(200);
});

test("a long text is laid out in a thread, once, and looks the same", async () => {
  const text = "## Part\n\nSome **bold** words, and [a link](https://example.com).\n\n".repeat(700);
  let hadTurn = false;
  setImmediate(() => (hadTurn = true));
  const pages = await layOutPages(text, 7500);
  expect([hadTurn, pages]).toEqual([true, markdownPages(text, 7500)]);
  expect(await layOutPages(text, 7500)).toBe(pages);
  expect(JSON.stringify(await layOutChanges(text, `${text} Finis`, 6000))).toContain("Finis");
});

test("so is a shorter text that is all cells", async () => {
  let hadTurn = false;
  setImmediate(() => (hadTurn = true));
  const pages = await layOutPages(`|a|b|\n|-|-|\n${"|1|2|\n".repeat(1100)}`, 7500);
  expect([hadTurn, pages.length > 0]).toEqual([true, true]);
});

test("a thread's error reaches its caller, and one that takes too long is ended", async () => {
  const file = join(tempDir(), "work.mjs");
  writeFileSync(
    file,
    "export const fail = () => { throw new Error('No good'); }; export const spin = () => { for (;;); };",
  );
  await expect(inThread(pathToFileURL(file), "fail", [])).rejects.toThrow("No good");
  await expect(inThread(pathToFileURL(file), "spin", [], 50)).rejects.toMatchObject({ name: "AbortError" });
});

test("a thread that ends without a result says so at once", async () => {
  const file = join(tempDir(), "work.mjs");
  writeFileSync(file, "export const forget = () => new Promise(() => {});");
  await expect(inThread(pathToFileURL(file), "forget", [])).rejects.toThrow('"forget" exited with code 0');
});

test("a large value is not read in one turn", async () => {
  const { counts, note } = tally();
  const db = openSqlite(":memory:", "driver");
  onTestFinished(() => db.close());
  const [texts, statements] = [Array.from({ length: 100 }, (_, n) => `${n}`.padEnd(10_000)), []];
  const packed = new Parts(db, "run").pack(texts, statements);
  await db.commit(statements);
  const counting = { query: (...query) => note() ?? db.query(...query) };
  expect(await new Parts(counting, "run").unpack(packed, "It")).toEqual(texts);
  expect(counts.length).toBeGreaterThan(2);
});

test("many reviews do not all open in one turn", async () => {
  const { counts, note } = tally();
  const split = executor({
    id: "split",
    input: z.null(),
    sends: z.number(),
    run: (_, ctx) => void Array.from({ length: 300 }, (_, n) => ctx.send(n)),
  });
  const review = humanReview({ id: "review", subject: z.number(), show: (n) => ({ title: "One", body: `${n}` }) });
  const flow = workflow({ name: "many", start: split }).edge(split, review).build();
  // The settings are read once or more for each review that opens.
  const settings = {
    many: {
      get review() {
        return note() ?? {};
      },
    },
  };
  const runtime = await openRuntime({ database: ":memory:", workflows: [flow], settings });
  onTestFinished(() => runtime.close({ grace: 0 }));
  const { requests } = await runtime.settled((await runtime.start("many", null, { by: "ana" })).id);
  expect(requests).toHaveLength(300);
  expect(counts.filter((count) => count >= 50).length).toBeGreaterThanOrEqual(3);
});

test("a long audit chain is not read in one turn", async () => {
  const { counts, note } = tally();
  const start = executor({ id: "step", input: z.null(), run: () => new Promise(() => {}) });
  const database = join(tempDir(), "runs.db");
  const db = openSqlite(database, "driver");
  let head = emptyHead(WORKSPACE);
  const entries = Array.from({ length: 1000 }, () => {
    head = rowAfter(head, 0, { kind: "noted" });
    return insertRow(head);
  });
  await db.commit(entries);
  await db.close();
  const runtime = await open(database, workflow({ name: "one", start }).build());
  for await (const _ of runtime.exportAudit()) note();
  expect(counts.length).toBeGreaterThan(5);
});
