import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createConnection, createServer } from "node:net";
import { workflow } from "countersign";
import { Client } from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { Conflict, Superseded } from "../../src/store/database.js";
import { involve, isAnyInvolved } from "../../src/store/involvement.js";
import { setMark } from "../../src/store/marks.js";
import { eachRecord, writeRecord } from "../../src/store/records.js";
import { collect } from "../audit/support.js";
import { connect, newDatabase, newPostgres, onServer } from "../support/database.js";
import { announcements, step, testRuntime } from "../support/runtime.js";
import { testSlack } from "../support/slack.js";
import { kindsOf, testReplicas } from "./replicas.js";

const PATIENTLY = { timeout: 30_000, interval: 10 };

test.each([
  [true, Conflict],
  ["fence", Superseded],
])("a guard (%s) that fails in mid-pipeline leaves nothing, and the connection usable", async (guard, refusal) => {
  const db = await connect(await newDatabase());
  const connection = () => db.query("SELECT pg_backend_pid()");
  const before = await connection();
  const onCommit = vi.fn();
  const statements = [
    { ...setMark("a", 1), onCommit },
    { ...setMark("b", 1), guard: guard === true ? "fence" : true },
    { sql: "DELETE FROM marks WHERE name = ?", params: ["c"], guard },
    setMark("d", 1),
  ];
  await expect(db.commit(statements)).rejects.toThrow(refusal);
  expect([await db.query("SELECT * FROM marks"), onCommit.mock.calls, db.trouble]).toEqual([[], [], undefined]);

  // The last statement was first prepared inside the transaction that had failed.
  await db.commit([setMark("c", 1), ...statements, writeRecord("things", "a", "1")]);
  await expect(db.commit([statements[2], writeRecord("things", "a", undefined)])).rejects.toThrow(refusal);
  await db.commit([writeRecord("things", "a", undefined)]);
  expect([await db.query("SELECT name FROM marks ORDER BY name"), await connection()]).toEqual([
    [{ name: "a" }, { name: "b" }, { name: "d" }],
    before,
  ]);
});

test("a commit that loses a deadlock is made again, once", async () => {
  const database = await newDatabase();
  const db = await connect(database);
  await db.commit([setMark("a", 0), setMark("b", 0)]);
  const add = (name) => ({ sql: `UPDATE countersign.marks SET at = at + 1 WHERE name = '${name}'`, params: [] });
  const [rival, gate] = [new Client(database), new Client(database)];
  for (const client of [rival, gate]) {
    await client.connect();
    onTestFinished(() => client.end());
  }
  const waiting = (count) =>
    vi.waitUntil(
      async () =>
        (
          await gate.query(
            "SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE NOT granted AND datname = current_database()",
          )
        ).rowCount === count,
      PATIENTLY,
    );

  // The rival never looks for the deadlock, so it is the commit that gives way.
  await rival.query(`SET deadlock_timeout = '1h'; BEGIN; ${add("b").sql}`);
  await gate.query("SELECT pg_advisory_lock(1)");
  const committed = db.commit([add("a"), { sql: "SELECT pg_advisory_xact_lock(1)", params: [] }, add("b")]);
  await waiting(1);
  const rivalled = rival.query(`${add("a").sql}; COMMIT`);
  await waiting(2);
  await gate.query("SELECT pg_advisory_unlock(1)");
  await Promise.all([committed, rivalled]);
  expect(await db.query("SELECT at FROM marks")).toEqual([{ at: 2 }, { at: 2 }]);
});

test("text sorts by its bytes in a database whose own order is English", async () => {
  const db = await connect(await newPostgres("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"), "driver");
  expect(await db.query("SELECT 'a' < 'B' AS english")).toEqual([{ english: true }]);
  const keys = ["a-", "A-", "a_", "á-", "ab"].flatMap((prefix) => Array.from({ length: 600 }, (_, n) => prefix + n));
  await db.commit(keys.map((key) => writeRecord("things", key, "1")));
  const listed = async (prefix) => (await collect(eachRecord(db, "things", prefix))).map(({ key }) => key);
  expect(await listed("a-")).toEqual(keys.filter((key) => key.startsWith("a-")).sort());
  expect(await listed("")).toEqual(keys.toSorted());

  const row = { runId: "r", ordinal: 1, role: "awaited", requester: "ana", at: 0 };
  await db.commit(["s0a", "S0B", "#C0"].map((who) => involve({ ...row, who })));
  expect([await isAnyInvolved(db, "S"), await isAnyInvolved(db, "#"), await isAnyInvolved(db, "U")]).toEqual([
    true,
    true,
    false,
  ]);
});

test("a NUL in what people write is kept in the content, and breaks no audit chain", async () => {
  const { flow, published } = announcements();
  const t = await testRuntime([flow]);
  const { id } = await t.runtime.start("announce", "a\0b", { by: "a\0na", title: "a\0title" });
  const second = await t.answer((await t.runtime.settled(id)).requests[0], "revise", { feedback: "c\0d", by: "b\0en" });
  await t.answer(second.requests[0], "approve");
  expect(published).toEqual(["a\0b (take 1) / c\0d (take 2)"]);
  expect(await t.runtime.verifyAudit()).toMatchObject({ ok: true });
});

test("an effect whose name is too long to index does not happen, and its run says why", async () => {
  const pay = vi.fn();
  const start = step("pay", (_, ctx) => ctx.once(randomBytes(3000).toString("hex"), pay));
  const t = await testRuntime([workflow({ name: "flow", start }).build()]);
  expect((await t.start(null)).stall.message).toContain("too long for PostgreSQL");
  expect(pay).not.toHaveBeenCalled();
});

test("a database that is closed to new connections is trouble, though no query was cut off", async () => {
  const database = await newDatabase();
  const db = await connect(database);
  await onServer(`ALTER DATABASE ${new URL(database).pathname.slice(1)} ALLOW_CONNECTIONS false`);
  // More at once than it has connections.
  await Promise.allSettled([1, 2, 3].map(() => db.query("SELECT 1")));
  expect(db.trouble).toContain("closed to connections");
});

test("while the server turns an idle replica away, it is not ready and says why once; then it goes on", async () => {
  const t = await testSlack();
  const card = await t.draft();
  const name = new URL(t.database).pathname.slice(1);
  const errors = () => t.logs.filter(({ level }) => level === "error").map(({ message }) => message);
  const tickUntil = (holds) => vi.waitUntil(() => t.clock.advance(1000) ?? holds(), { ...PATIENTLY, interval: 100 });

  await onServer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await onServer("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ?", name);
  await tickUntil(() => errors().length > 0);
  const until = t.clock.now() + 5000;
  await tickUntil(() => t.clock.now() >= until);
  expect([t.app.trouble(), errors()]).toEqual([
    "database",
    [expect.stringContaining("PostgreSQL database cannot be used")],
  ]);

  await onServer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  await tickUntil(() => !t.app.trouble());
  await t.ben.click(card, "Approve");
  await tickUntil(() => t.published().length > 0);
  expect(t.logs.map(({ message }) => message)).toContain("The database works again");
});

/** The database's address by a way that is cut once, just as the server confirms a commit that holds this text. */
async function losingAnswerTo(database, text) {
  const url = new URL(database);
  const [port, host] = [Number(url.port), url.hostname];
  let isSpent = false;
  const proxy = createServer((client) => {
    const server = createConnection(port, host);
    let isDoomed = false;
    client.on("data", (bytes) => {
      if (!isSpent && bytes.includes(text)) isSpent = isDoomed = true;
      server.write(bytes);
    });
    server.on("data", (bytes) => (isDoomed && bytes.includes("COMMIT") ? client.destroy() : client.write(bytes)));
    client.on("error", () => {}).on("close", () => server.destroy());
    server.on("error", () => {}).on("close", () => client.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  url.host = `127.0.0.1:${proxy.address().port}`;
  return url.href;
}

test.each(["effect.done", "run.completed"])(
  "when the answer to the commit of %s is lost, nothing happens twice, and whoever waits hears of the end",
  async (entry) => {
    const t = await testReplicas();
    const pay = vi.fn();
    const flow = workflow({ name: "flow", start: step("pay", (_, ctx) => ctx.once("pay", pay)) }).build();
    const replica = await t.add([flow], { database: await losingAnswerTo(t.database, entry) });
    const { id } = await replica.start("flow", null, { by: "ana" });
    let hasHeard = false;
    replica.engine.events.listen(id, (event) => {
      hasHeard ||= event?.type === "run.ended";
    });
    await vi.waitUntil(() => replica.engine.db.trouble, PATIENTLY);
    await vi.waitUntil(() => t.clock.advance(1000) ?? hasHeard, { timeout: 20_000, interval: 100 });
    const kinds = (await kindsOf(replica, id)).filter((kind) => kind !== "run.stalled");
    expect([pay.mock.calls.length, kinds]).toEqual([
      1,
      ["run.started", "effect.begun", "effect.done", "run.completed"],
    ]);
  },
);
