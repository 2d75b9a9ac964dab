import { fakeClock } from "countersign/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { Engine } from "../../src/runtime/engine.js";
import { Runtime } from "../../src/runtime/runtime.js";
import { connect, newDatabase, sql } from "../support/database.js";
import { announcements } from "../support/runtime.js";

/** A server whose reads are watched, and another process that only asks for changes. */
async function twoProcesses() {
  const database = await newDatabase();
  const options = { workflows: [announcements().flow], clock: fakeClock() };
  const db = await connect(database, "driver");
  const engine = new Engine(db, options);
  await engine.drive({ poll: false });
  onTestFinished(() => engine.close(0));
  const server = new Runtime(engine);
  const query = vi.spyOn(db, "query");
  return {
    database,
    server,
    other: new Runtime(new Engine(await connect(database), options)),
    async start(topic) {
      const { id } = await server.start("announce", topic, { by: "ana" });
      const run = await server.settled(id);
      await engine.idle();
      return run;
    },
    async readsFor({ id }) {
      query.mockClear();
      await server.getRun(id);
      return query.mock.calls.length;
    },
  };
}

test("a run that has just begun to wait costs one read, and a large one is not held in memory", async () => {
  const t = await twoProcesses();
  expect(await t.readsFor(await t.start("small"))).toBe(1);
  expect(await t.readsFor(await t.start("large ".repeat(10_000)))).toBeGreaterThan(1);
});

test("only the last 256 are held", async () => {
  const t = await twoProcesses();
  const [first, second] = [await t.start("first"), await t.start("second")];
  await Promise.all(Array.from({ length: 255 }, (_, n) => t.start(`later ${n}`)));
  expect(await t.readsFor(second)).toBe(1);
  expect(await t.readsFor(first)).toBeGreaterThan(1);
});

test("what another process has done to such a run shows at once, and decides the next answer", async () => {
  const t = await twoProcesses();
  const [edited, cancelled] = [await t.start("one"), await t.start("two")];
  await t.other.respond(edited.requests[0].id, { decision: "edit", text: "other words", by: "chloe" });
  await t.other.cancel(cancelled.id, { by: "admin" });

  const approval = { decision: "approve", by: "ben" };
  expect(await t.server.respond(edited.requests[0].id, approval)).toMatchObject({ accepted: false, reason: "stale" });
  expect((await t.server.getRun(edited.id)).requests[0].subject).toEqual({ text: "other words" });
  expect((await t.server.getRun(cancelled.id)).status).toBe("cancelled");
});

test("the same version with another history, as after a failover, is read afresh", async () => {
  const t = await twoProcesses();
  const { id } = await t.start("one");
  await sql(t.database, "UPDATE runs SET title = 'on the standby', audit_head = 'another'");
  expect((await t.server.getRun(id)).title).toBe("on the standby");
});
