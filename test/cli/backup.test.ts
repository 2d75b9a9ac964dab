import {
  chmodSync,
  chownSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { openRuntime, workflow } from "countersign";
import { expect, onTestFinished, test } from "vitest";
import { startSlackStandIn } from "../../src/sandbox/slack/index.js";
import { manifestFor } from "../../src/slack/manifest.js";
import { backupOf, cli, PUT_BACK } from "../support/backups.js";
import { announcements, gate, step, tempDir, testRuntime } from "../support/runtime.js";
import { countersign } from "./support.js";

const stop = (t) => t.runtime.close({ grace: 0 });
const HELD = { status: "stalled", stall: { cause: "restored" } };

test("a backup is of one moment, waits for no writer, and leaves nothing else behind", async () => {
  const t = await testRuntime([announcements().flow]);
  await t.start("kept");
  const writer = new Sqlite(t.database);
  writer.exec("BEGIN IMMEDIATE; DELETE FROM runs");
  const file = join(tempDir(), "nightly", "backup.db");
  expect(await cli(t, "backup", file)).toMatchObject({ code: 0 });
  writer.exec("ROLLBACK").close();

  expect(readdirSync(dirname(file))).toEqual(["backup.db"]);
  expect((await cli({ database: file }, "runs", "list")).stdout).toContain("kept");
  expect((await cli({ database: file }, "audit", "verify")).code).toBe(0);
  await t.restart();
  expect(await t.runtime.listRuns()).toMatchObject([{ status: "waiting" }]);
});

test("a backup replaces nothing, and needs a database that is a file", async () => {
  const t = await testRuntime([announcements().flow]);
  const file = join(tempDir(), "backup.db");
  writeFileSync(file, "mine");
  for (const target of [file, t.database, `${t.database}-journal`])
    expect((await cli(t, "backup", target)).stderr).toContain("replaces nothing");
  expect(readFileSync(file, "utf8")).toBe("mine");
  expect((await cli({ database: `${file}.none` }, "backup", `${file}.2`)).stderr).toContain("no database");
  for (const command of ["backup", "restore"]) {
    const { code, stderr } = await cli({ database: "postgres://ana:secret@127.0.0.1/runs" }, command, file);
    expect([code, stderr]).toEqual([1, expect.stringContaining("pg_dump")]);
    expect(stderr).not.toContain("secret");
  }
});

test.runIf(process.geteuid?.() === 0)("root does not restore over the database of the service's user", async () => {
  const t = await testRuntime([announcements().flow]);
  const file = backupOf(t);
  await stop(t);
  chownSync(t.database, 1234, 1234);
  expect((await cli(t, "restore", file)).stderr).toContain("Restore it as that user");
  expect(statSync(t.database).uid).toBe(1234);
});

test("a restore is refused under a server, and for a file that is not a sound backup, and changes nothing", async () => {
  const t = await testRuntime([announcements().flow]);
  await t.start("first");
  const file = backupOf(t);
  expect((await cli(t, "restore", file)).stderr).toContain("Stop it, then restore");
  await stop(t);

  const [before, bytes, bad] = [readFileSync(t.database), readFileSync(file), join(tempDir(), "bad.db")];
  const newer = Buffer.from(bytes);
  newer.writeUInt32BE(99, 60);
  for (const [contents, problem] of [
    ["", "not a Countersign database"],
    ["some text, and no database", "not a database"],
    [bytes.subarray(0, bytes.length / 2), "malformed"],
    [Buffer.from(bytes).fill(7, 4096, 8192), "malformed"],
    [newer, "newer Countersign"],
  ]) {
    writeFileSync(bad, contents);
    expect(await cli(t, "restore", bad)).toMatchObject({ code: 1, stderr: expect.stringContaining(problem) });
  }
  expect((await cli(t, "restore", `${bad}.none`)).stderr).toContain("There is no file");
  expect((await cli(t, "restore", t.database)).stderr).toContain("the database itself");
  expect(readFileSync(t.database).equals(before)).toBe(true);
  expect(readdirSync(dirname(t.database)).sort()).toEqual(["runs.db", "runs.db-lock"]);
});

test.each(Object.keys(PUT_BACK))("%s over a crashed database takes nothing from its log, and keeps it", async (way) => {
  const t = await testRuntime([announcements().flow]);
  await t.start("before");
  const file = backupOf(t);
  await t.start("after");
  expect((await cli({ database: file }, "audit", "verify")).code).toBe(0);
  const crashed = { database: join(tempDir(), "runs.db") };
  for (const suffix of ["", "-wal", "-shm"]) copyFileSync(t.database + suffix, crashed.database + suffix);

  await PUT_BACK[way](crashed, file);
  await t.restart(crashed);
  expect(await t.runtime.listRuns()).toMatchObject([{ title: "before", ...HELD }]);
  expect(await t.runtime.verifyAudit()).toMatchObject({ ok: true });
  const log = readdirSync(dirname(crashed.database)).find((name) => /replaced.*-wal$/.test(name));
  const kept = join(dirname(crashed.database), log.replace(/-wal$/, ""));
  if (way === "restore") expect((await cli({ database: kept }, "runs", "list")).stdout).toContain("after");
});

test("a restore replaces a damaged database, and works where there is none", async () => {
  const t = await testRuntime([announcements().flow]);
  await t.start("before");
  const file = backupOf(t);
  await stop(t);
  writeFileSync(t.database, "rubbish");
  for (const database of [t.database, join(tempDir(), "data", "runs.db")])
    expect((await cli({ database }, "restore", file)).stdout).toContain("Unfinished runs held: 1.");
});

test("a restore revokes and forgets again what the replaced database had, and names the runs that are lost", async () => {
  const t = await testRuntime([announcements().flow]);
  const { id } = await t.answer((await t.start("a secret")).requests[0], "approve");
  for (const name of ["leaked", "good"]) await cli(t, "tokens", "create", name);
  const file = join(tempDir(), "backup.db");
  await cli(t, "backup", file);
  await cli(t, "tokens", "revoke", "leaked");
  await cli(t, "runs", "forget", id);
  const lost = await t.start("later");
  await stop(t);

  const { stdout } = await cli(t, "restore", file);
  expect(stdout).toContain(`${lost.id} (waiting)`);
  expect(JSON.parse((await cli(t, "tokens", "list", "--json")).stdout)).toMatchObject([{ name: "good" }]);
  expect(readFileSync(t.database).includes("a secret")).toBe(false);
});

test("without Slack, a held run takes no answer, retry or deadline, across restarts, until it is released", async () => {
  const { flow, published } = announcements();
  const t = await testRuntime([flow], { settings: { announce: { review: { expireAfter: "1d" } } } });
  const { id, requests, since } = await t.start("launch");
  const file = backupOf(t);
  await stop(t);
  copyFileSync(file, t.database);
  t.clock.advance("2d");
  await t.restart();
  t.clock.advance("1m");
  await t.restart();

  const by = { by: "ben" };
  const { runtime } = t;
  expect(await runtime.respond(requests[0].id, { decision: "approve", ...by })).toMatchObject({ reason: "held" });
  for (const attempt of [
    () => runtime.retry(id, by),
    () => runtime.resume(id, { from: 0, ...by }),
    () => runtime.nudge(requests[0].id, by),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: "held" });
  expect([await runtime.getRun(id), published]).toMatchObject([HELD, []]);
  expect((await t.start("a new run")).status).toBe("waiting");

  expect((await cli(t, "runs", "release", id)).code).toBe(0);
  expect((await cli(t, "runs", "release", id)).stderr).toContain("not held");
  await t.restart({ clock: { ...t.clock, now: () => Date.now() - 60_000 } });
  expect(await t.runtime.getRun(id)).toMatchObject({ status: "waiting", since });
  await t.restart();
  await expect.poll(async () => (await t.runtime.getRun(id)).status).toBe("expired");
});

test("a released run asks the service before an effect that the backup had not begun", async () => {
  const [before, paid] = [gate(), []];
  const start = step("pay", async (_, ctx) => {
    await before.pass();
    await ctx.once("pay", (key) => paid.push(key), { lookup: (key) => paid.find((each) => each === key) });
  });
  const t = await testRuntime([workflow({ name: "pay", start }).build()]);
  const { id } = await t.runtime.start("pay", 1, { by: "ana" });
  await before.reached;
  const file = backupOf(t);
  before.open();
  await t.runtime.settled(id);
  await stop(t);

  copyFileSync(file, t.database);
  await t.restart();
  expect(await t.runtime.settled(id)).toMatchObject(HELD);
  await t.runtime.release(id, { by: "admin" });
  expect([(await t.runtime.settled(id)).status, paid.length]).toEqual(["completed", 1]);
});

test("a held run that was cancelled is not resumed unless that is confirmed, since it may have had its effects", async () => {
  const t = await testRuntime([announcements().flow]);
  const { id, requests } = await t.start("launch");
  const file = backupOf(t);
  await t.answer(requests[0], "approve");
  await stop(t);
  copyFileSync(file, t.database);
  await t.restart();

  const again = { from: 0, by: "admin" };
  await t.runtime.cancel(id, { by: "admin" });
  await expect(t.runtime.resume(id, again)).rejects.toMatchObject({
    code: "would-repeat",
    message: expect.stringContaining("backup"),
  });
  const child = await t.runtime.resume(id, { ...again, repeatEffects: true });
  expect(await t.runtime.settled(child.id)).toMatchObject({ parent: id, status: "waiting" });
});

test("restore --hold that comes after the server's start still keeps a step under way from its effect", async () => {
  const [before, paid] = [gate(), []];
  let paying: Promise<unknown>;
  const start = step("pay", (_, ctx) => {
    paying = before.pass().then(() => ctx.once("pay", (key) => paid.push(key)));
    return paying;
  });
  const t = await testRuntime([workflow({ name: "pay", start }).build()]);
  const { id } = await t.runtime.start("pay", 1, { by: "ana" });
  await before.reached;
  await cli(t, "restore", "--hold");
  before.open();
  await paying.catch(() => {});
  expect([await t.runtime.getRun(id), paid]).toMatchObject([HELD, []]);
  await t.runtime.release(id, { by: "admin" });
  expect([(await t.runtime.settled(id)).status, paid.length]).toEqual(["completed", 1]);
});

test("restore --hold holds the runs of a copy that has no mark, and a release gives a stalled run its stall back", async () => {
  const t = await testRuntime([workflow({ name: "fail", start: step("fail", () => JSON.parse("{")) }).build()]);
  const { id, stall } = await t.start(1);
  await stop(t);
  expect((await cli(t, "restore", "--hold")).stdout).toContain("Unfinished runs held: 1.");
  await t.restart();
  expect(await t.runtime.getRun(id)).toMatchObject(HELD);
  await t.runtime.release(id, { by: "admin" });
  expect((await t.runtime.getRun(id)).stall).toEqual(stall);
});

test("whatever the umask, all that holds data is private to its owner", async () => {
  const umask = process.umask(0);
  onTestFinished(() => process.umask(umask));
  const cwd = tempDir();
  const [database, env] = [join(cwd, "data", "runs.db"), { DATABASE_URL: "data/runs.db" }];
  const open = () => openRuntime({ database, workflows: [announcements().flow] });
  const exposed = () =>
    readdirSync(cwd, { recursive: true }).filter(
      (name) => /^(data|backups|chat|\.env|audit)/.test(name) && statSync(join(cwd, name)).mode & 0o077,
    );

  const runtime = await open();
  await runtime.start("announce", "launch", { by: "ana" });
  const slack = await startSlackStandIn({ manifest: manifestFor([]), stateFile: join(cwd, "chat", "chat.db") });
  onTestFinished(() => slack.close());
  for (const line of ["backup backups/one.db", "audit export --output audit.jsonl", "init"])
    expect(await countersign(line, { cwd, env })).toMatchObject({ code: 0 });
  expect(readdirSync(dirname(database)).sort()).toEqual(
    ["", "-lock", "-shm", "-wal"].map((end) => basename(database) + end),
  );
  expect([existsSync(join(cwd, ".env")), exposed()]).toEqual([true, []]);

  await runtime.close();
  expect(await countersign("restore backups/one.db", { cwd, env })).toMatchObject({ code: 0 });
  expect(exposed()).toEqual([]);
  chmodSync(database, 0o666);
  await (await open()).close();
  expect(exposed()).toEqual([]);
});
