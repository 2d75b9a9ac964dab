import { hash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verifyDatabase, verifyExport } from "../../src/runtime/audit/index.js";
import { insertRow, rowAfter, wholeChain } from "../../src/store/audit.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import { countersign, folderWith, writeFiles } from "../cli/support.js";
import { recorded } from "./support.js";

test("the result says what was and was not checked", async () => {
  const t = await recorded();
  const sealed = (await t.runtime.audit(await t.cycle())).length + 1;
  const seal = (await t.cli("audit seal")).stdout.trim();
  await t.start("later");
  const plain = await t.cli("audit verify");
  expect(plain.code).toBe(0);
  expect(plain.stdout).toContain(`Verified: ${sealed + 2} entries of all runs (2 runs).`);
  expect(plain.stdout).toContain("Not checked: no posted seal was given");
  const { stdout } = await t.cli(["audit", "verify", "--seal", ` \`${seal}\``]);
  expect(stdout).toContain(`${sealed} entries are as the given seal has them`);
  expect(stdout).toContain("what came after that seal (2 entries here)");
  expect(await t.cli("audit verify --seal 12:abc")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is not a seal"),
  });
});

test("a bad entry is named, and the exit code is 1", async () => {
  const t = await recorded();
  const id = await t.cycle();
  await t.sql("UPDATE audit SET actor = 'cy' WHERE seq >= 4");
  const { code, stdout } = await t.cli("audit verify");
  expect([code, stdout.split("\n")[0]]).toEqual([1, `Not verified: entry 4 of run ${id} does not match its hash.`]);
  expect(JSON.parse((await t.cli("audit verify --json")).stdout)).toMatchObject({ ok: false, run: id, seq: 4 });
});

test("before any seal, the run's own row shows a cut or an added entry", async () => {
  const t = await recorded();
  const id = await t.cycle();
  const last = (await wholeChain(t.db, id)).at(-1);
  await t.db.commit([insertRow(rowAfter(last, last.at, { kind: "response.accepted" }))]);
  expect(await verifyDatabase(t.db)).toMatchObject({ ok: false, seq: last.seq + 1 });
  await t.sql("DELETE FROM audit WHERE seq >= ?", last.seq);
  expect(await verifyDatabase(t.db)).toMatchObject({ ok: false, seq: last.seq });
  await t.sql("DELETE FROM audit");
  expect(await verifyDatabase(t.db)).toMatchObject({ ok: false, run: id, seq: 1 });
});

test("a sealed run that is gone without trace is missed, also in a period's export", async () => {
  const t = await recorded();
  const [gone] = [await t.cycle(), await t.cycle()];
  await t.seal();
  await t.sql("DELETE FROM audit WHERE run_id = ?", gone);
  await t.sql("DELETE FROM runs WHERE id = ?", gone);
  const missed = { ok: false, run: gone, seq: 1 };
  expect(await verifyDatabase(t.db)).toMatchObject(missed);
  expect(await verifyExport(await t.exported())).toMatchObject(missed);
  expect(await verifyExport(await t.exported({ from: t.clock.now() }))).toMatchObject(missed);
});

test("a database put back to an earlier state fails only against a later seal", async () => {
  const t = await recorded();
  await t.cycle();
  const early = await t.seal();
  const id = await t.cycle();
  const late = await t.seal();
  await t.sql("DELETE FROM audit WHERE run_id = ? OR hash = ?", id, late.split(":")[1]);
  await t.sql("DELETE FROM runs WHERE id = ?", id);
  expect((await t.cli(`audit verify --seal ${early}`)).code).toBe(0);
  const { code, stdout } = await t.cli(`audit verify --seal ${late}`);
  expect(code).toBe(1);
  expect(stdout).toContain("entry 2 of the workspace chain is missing");
});

test("an export is verified with no database, also after an editor has saved it", async () => {
  const t = await recorded();
  await t.cycle("café", "plus court\r\n\u2028merci");
  const seal = await t.seal();
  const { stdout } = await t.cli("audit export");
  const cwd = folderWith({
    plain: stdout,
    resaved: `\uFEFF${stdout.replaceAll("\n", "\r\n")}\r\n`,
    edited: stdout.replace("merci", "mercy"),
    cut: stdout.replace(/.*\n$/, ""),
    empty: "",
  });
  const verify = (file) => countersign(`audit verify ${file} --seal ${seal}`, { cwd });
  expect([(await verify("plain")).code, (await verify("resaved")).code]).toEqual([0, 0]);
  for (const [file, problem] of [
    ["edited", /entry 4 of run \w+ \(line 5\) has content that does not match/],
    ["cut", /is cut off after line/],
    ["empty", /is empty/],
  ]) {
    expect(await verify(file)).toMatchObject({ code: 1, stdout: expect.stringMatching(problem) });
  }
});

test("a file that cannot be verified is told apart from one that fails", async () => {
  const t = await recorded();
  await openSqlite(join(t.cwd, "runs.db"), "driver").close();
  const id = await t.cycle();
  await t.cli("audit export --output a.csv");
  await t.cli(`audit export --run ${id} --output a.html`);
  writeFiles(t.cwd, { wide: Buffer.from(`\uFEFF${(await t.exported()).join("")}`, "utf16le") });
  const cases = {
    "a.csv": "CSV",
    "a.html": "HTML",
    wide: "not UTF-8",
    "runs.db": "a database",
    none: "ENOENT",
    ".": "EISDIR",
  };
  for (const [file, problem] of Object.entries(cases)) {
    expect(await t.cli(`audit verify ${file}`)).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(problem),
    });
  }
});

test("one run's export verifies alone, but never passes for checked against a seal", async () => {
  const t = await recorded();
  const [run] = [await t.cycle(), await t.cycle()];
  const seal = await t.seal();
  const lines = await t.exported({ run });
  expect(await verifyExport(lines)).toMatchObject({ ok: true, runs: 1, scope: { run } });
  expect(await verifyExport(lines, seal)).toMatchObject({ ok: false, problem: expect.stringMatching(/no seals/) });
});

test("the hashes can be worked out as docs/audit.md says", async () => {
  const t = await recorded();
  const entries = (await t.exported({ run: await t.cycle() })).slice(0, -1).map((line) => JSON.parse(line));
  expect(entries.some(({ content }) => content)).toBe(true);
  for (const [index, { run, seq, at, kind, actor, facts, content, ...entry }] of entries.entries()) {
    const fields = JSON.stringify([run, seq, Date.parse(at), kind, actor, JSON.stringify(facts)]);
    expect(hash("sha256", (entries[index - 1]?.hash ?? "") + fields)).toBe(entry.hash);
    if (content) expect(hash("sha256", JSON.stringify(content))).toBe(facts.content);
  }
});
