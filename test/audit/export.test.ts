import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { readPeriod } from "../../src/cli/audit/period.js";
import { exportAudit, forgetRuns, verifyExport, WORKSPACE } from "../../src/runtime/audit/index.js";
import { collect, recorded } from "./support.js";

const DAY = 86_400_000;
const day = (time) => new Date(time).toISOString().slice(0, 10);
const entriesIn = (text) => text.trim().split("\n").slice(0, -1).map(JSON.parse);

test("a period has the whole chains of the runs active in it, and verifies against a seal", async () => {
  const t = await recorded(undefined, { settings: { announce: { review: { remindAfter: "never" } } } });
  await t.cycle("before");
  const [spanning] = [await t.start("spanning"), await t.start("dormant")];
  t.clock.advance(2 * DAY);
  const middle = day(t.clock.now());
  await t.answer(spanning.requests[0], "approve");
  t.clock.advance(2 * DAY);
  await t.cycle("after");
  const seal = await t.seal();

  const { stdout, stderr } = await t.cli(`audit export --from ${middle} --to ${middle}`);
  expect(stderr).toContain(`from ${middle} 00:00:00 UTC and before ${day(Date.parse(middle) + DAY)} 00:00:00 UTC`);
  const entries = entriesIn(stdout).filter(({ run }) => run !== WORKSPACE);
  expect(entries.map(({ hash }) => hash)).toEqual((await t.runtime.audit(spanning.id)).map(({ hash }) => hash));
  expect(await verifyExport(stdout.split("\n"), seal)).toMatchObject({ ok: true, runs: 1 });
});

test("an export verifies though runs are answered, sealed and forgotten while it is being read", async () => {
  const t = await recorded();
  const long = await t.start("long");
  const refuse = (index) =>
    t.runtime.respond(`${long.id}.9`, { decision: "revise", by: "ben", feedback: `no ${index}` });
  for (let index = 0; index < 250; index++) await refuse(index);
  await t.runtime.cancel(long.id, { by: "ana" });
  const waiting = await t.start("waiting");
  const seal = await t.seal();

  const lines = exportAudit(t.db);
  const early = [];
  while (early.length < 20) early.push((await lines.next()).value);
  await forgetRuns(t.visitor, [long.id], "ops");
  await t.answer(waiting.requests[0], "approve");
  await t.seal();
  const rest = await collect(lines);
  // The end of the chain had not been read yet.
  expect([early.join().includes('"no 5"'), rest.join().includes('"no 249"')]).toEqual([true, false]);
  expect(await verifyExport([...early, ...rest], seal)).toMatchObject({ ok: true, runs: 2, forgotten: 1 });
});

test("no cell of a CSV can become a formula, whichever separator the spreadsheet expects", async () => {
  const t = await recorded();
  const { id } = await t.start("launch");
  const texts = [
    "=1+1",
    "+1",
    "-1\nx",
    "@SUM(A1)",
    "\t=1",
    " \r\n=1",
    "＝1",
    'a;"=1',
    "a\n=1",
    'é, "so"',
    "x".repeat(40_000),
  ];
  for (const text of texts)
    await t.runtime.respond(`${id}.9`, { decision: "revise", by: text.slice(0, 20), feedback: text });
  await t.seal();
  const { stdout } = await t.cli("audit export --format csv");
  const { data } = Papa.parse(stdout, { header: true, skipEmptyLines: true });
  expect(data.map(({ hash }) => hash)).toEqual((await t.runtime.audit(id)).map(({ hash }) => hash));
  expect(data[2]).toMatchObject({ kind: "response.refused", decision: "revise", route: "library", feedback: "'=1+1" });
  expect(data.at(-2).feedback).toBe('é, "so"');
  for (const cell of [...data.flatMap(Object.values), ...stdout.split(/[;\n]/).filter((cell) => cell.length < 200)]) {
    expect(cell).not.toMatch(/^[\s"]*[=+\-@＝]/);
    expect(cell.length).toBeLessThan(32_767);
  }
});

test("a file is never written over, and bad arguments name their fault", async () => {
  const t = await recorded();
  const id = await t.cycle();
  expect(await t.cli("audit export --output all.jsonl")).toEqual({ code: 0, stdout: "", stderr: "" });
  for (const [line, problem] of [
    [`--run ${id} --output all.jsonl`, "already exists"],
    ["--run nope", "no run with the id nope"],
    [`--run ${id} --from 2026-01-01`, "not both"],
    ["--from 2026-02-01 --to 2026-01-01", "ends before it begins"],
    ["--format html", "add --run"],
    ["--format cvs", "csv"],
    ["--output record.xlsx", 'no format "xlsx"'],
  ]) {
    const { code, stdout, stderr } = await t.cli(`audit export ${line}`);
    expect([code > 0, stdout, stderr]).toEqual([true, "", expect.stringContaining(problem)]);
  }
  expect(readFileSync(join(t.cwd, "all.jsonl"), "utf8")).toBe((await t.exported()).join(""));
});

const period = (text) => readPeriod({ from: text, to: text }, Date.parse("2026-06-10T12:34:00Z"));

test.each([
  ["2026-03-25", "2026-03-25", "2026-03-26"],
  ["2026/3/25", "2026-03-25", "2026-03-26"],
  ["20260325", "2026-03-25", "2026-03-26"],
  ["25/03/2026", "2026-03-25", "2026-03-26"],
  ["03/25/2026", "2026-03-25", "2026-03-26"],
  [" March 25, 2026", "2026-03-25", "2026-03-26"],
  ["2026-12", "2026-12-01", "2027-01-01"],
  ["feb 2026", "2026-02-01", "2026-03-01"],
  ["yesterday", "2026-06-09", "2026-06-10"],
  ["2026-03-25 10:30", "2026-03-25T10:30Z", "2026-03-25T10:30Z"],
  ["2026-03-25T00:00+02:00", "2026-03-24T22:00Z", "2026-03-24T22:00Z"],
])("the date %s", (text, from, to) => {
  expect(period(text)).toEqual({ from: Date.parse(from), to: Date.parse(to) });
});

test.each([
  ["03/04/2026", "could be 2026-03-04 or 2026-04-03"],
  ["1 March", "names no year"],
  ["2026-02-30", "takes a date"],
  ["2026-13-01", "takes a date"],
  ["2026-03-01 or so", "takes a date"],
  ["", "takes a date"],
])("the date %j is refused", (text, problem) => {
  expect(() => period(text)).toThrow(problem);
});
