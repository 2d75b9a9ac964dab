import { openRuntime } from "countersign";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../scripts/postgres.js";
import { migrations } from "../../src/store/migrations.js";
import { openDatabase } from "../../src/store/open.js";
import { countersign } from "../cli/support.js";
import { newDatabase, newPostgres, onServer, sql, storedIn } from "../support/database.js";
import { announcements, testRuntime } from "../support/runtime.js";
import { GUARDED } from "./setup.js";

const PASSWORD = "hunter2";

test("replicas that start together on an empty database migrate it once, and all work", async () => {
  const database = await newPostgres();
  const { flow } = announcements();
  const replicas = await Promise.all([1, 2, 3, 4].map(() => testRuntime([flow], { database })));
  expect(await sql(database, "SELECT version FROM format")).toEqual([{ version: migrations.length }]);
  const run = await replicas[0].start("launch");
  expect(await replicas[3].answer(run.requests[0], "approve")).toMatchObject({ status: "completed" });
});

test("a replica that is closed while it starts leaves no worker behind", async () => {
  const db = await openDatabase(await newDatabase(), "driver");
  await db.fleet.join(0, () => {});
  await db.close();
  await expect(db.fleet.queue("late", 1, async () => {})).rejects.toThrow("the database is closed");
});

test("a user that only owns its database needs no other right", async () => {
  await onServer(`ALTER ROLE ${GUARDED} PASSWORD '${PASSWORD}'`);
  const url = Object.assign(new URL(await newPostgres(`OWNER ${GUARDED}`)), { username: GUARDED, password: PASSWORD });
  const t = await testRuntime([announcements().flow], { database: url.href });
  const { id } = await t.answer((await t.start("launch")).requests[0], "approve");
  await t.runtime.forget([id], { by: "admin" });
  expect(await t.runtime.verifyAudit()).toMatchObject({ ok: true, forgotten: 1 });
});

test("a newer format is refused untouched", async () => {
  const database = await newDatabase();
  await sql(database, "UPDATE format SET version = version + 1");
  const before = await storedIn(database);
  for (const role of ["driver", "visitor"])
    await expect(openDatabase(database, role)).rejects.toThrow("written by a newer Countersign");
  expect(await storedIn(database)).toBe(before);
});

test("a database that cannot hold all text is refused untouched", async () => {
  const database = await newPostgres("TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'");
  for (const role of ["driver", "visitor"]) await expect(openDatabase(database, role)).rejects.toThrow(/LATIN1.*UTF8/);
  expect(await sql(database, "SELECT 1 FROM pg_namespace WHERE nspname = 'countersign'")).toEqual([]);
});

test.each([
  [
    "password",
    (url) => Object.assign(url, { username: GUARDED, password: `${PASSWORD}x` }),
    "password authentication failed",
  ],
  ["port", async (url) => Object.assign(url, { port: await freePort() }), "ECONNREFUSED"],
  ["database", (url) => Object.assign(url, { pathname: "/nowhere" }), 'database "nowhere" does not exist'],
  ["syntax", ({ href }) => ({ href: href.replace(PASSWORD, `${PASSWORD}/#`) }), "percent-encoded"],
])("a wrong %s is named, and the password is not", async (_, spoil, problem) => {
  const { href } = await spoil(Object.assign(new URL(await newDatabase()), { password: PASSWORD }));
  const error = await openRuntime({ database: href, workflows: [] }).catch((thrown) => thrown);
  const { code, stderr } = await countersign("runs list", { env: { DATABASE_URL: href } });
  const doctor = await countersign("doctor", { env: { DATABASE_URL: href } });
  expect([code, doctor.code]).toEqual([1, 1]);
  for (const said of [error.message, stderr, doctor.stdout]) {
    expect(said).toContain(problem);
    expect(said).toContain("DATABASE_URL");
    expect(said).not.toContain(PASSWORD);
  }
  expect(JSON.stringify(error.cause, Object.getOwnPropertyNames(error.cause))).not.toContain(PASSWORD);
});

test("the command line sets no database up, and works on one that a server has", async () => {
  const database = await newPostgres();
  const cli = (line) => countersign(line, { env: { DATABASE_URL: database } });
  expect((await cli("runs list")).stderr).toContain("has not used this PostgreSQL database yet");
  expect((await cli("doctor")).stdout).toMatch(/ok +database: .*The next start will set its tables up/);

  const runtime = await openRuntime({ database, workflows: [announcements().flow] });
  onTestFinished(() => runtime.close({ grace: 0 }));
  const { id } = await runtime.settled((await runtime.start("announce", "launch", { by: "ana" })).id);
  expect((await cli("doctor")).stdout).toMatch(/ok +database: .*current format.*\nok +runs:/);
  expect((await cli("runs list")).stdout).toContain(id);
  expect(await cli("tokens create ci")).toMatchObject({ code: 0 });
  expect((await cli("tokens list")).stdout).toContain("ci");
  expect(await cli("tokens revoke ci")).toMatchObject({ code: 0 });
  expect(JSON.parse((await cli("audit verify --json")).stdout)).toMatchObject({ ok: true, runs: 1 });

  // As after pg_restore.
  await runtime.close();
  expect((await cli("restore --hold")).stdout).toContain("Unfinished runs held: 1");
  expect(await cli(`runs release ${id}`)).toMatchObject({ code: 0 });
});
