import { humanReview, workflow } from "countersign";
import { fakeClock } from "countersign/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { Engine } from "../../src/runtime/engine.js";
import { Runtime } from "../../src/runtime/runtime.js";
import { connect, failWrites, newDatabase, sql } from "../support/database.js";
import { announcements, refunds, reviewOf, step, testRuntime } from "../support/runtime.js";

/** A server whose reads are watched, and another process that only asks for changes. */
async function twoProcesses(flow = announcements().flow) {
  const database = await newDatabase();
  const options = { workflows: [flow], clock: fakeClock() };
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
      const { id } = await server.start(flow.name, topic, { by: "ana" });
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

const REPEATS = Array(100).fill("the same ".repeat(500));

test("nor is one that is small only in the database, which stores what it repeats once", async () => {
  const review = humanReview({ id: "review", subject: z.any(), show: () => ({ title: "Many", body: "" }) });
  const t = await twoProcesses(workflow({ name: "repeats", start: review }).build());
  expect(await t.readsFor(await t.start(REPEATS))).toBeGreaterThan(1);
});

test.each(["steps", "checkpoints"])("nor one whose large %s have just been read", async (past) => {
  const count = step("count", (list) => list.length);
  const t = await twoProcesses(workflow({ name: "past", start: count }).edge(count, reviewOf("review")).build());
  const run = await t.start(REPEATS);
  await t.server[past](run.id);
  expect(await t.readsFor(run)).toBeGreaterThan(1);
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

test("after a failure, what a failover may have lost is stored again", async () => {
  const text = "word ".repeat(1000);
  const write = step("write", async (_, ctx) => {
    await ctx.remember("text", () => text);
    // This saves the first result.
    await ctx.remember("more", () => 1);
    return text;
  });
  const t = await testRuntime([workflow({ name: "long", start: write }).edge(write, reviewOf("review")).build()]);
  const mend = await failWrites(t.database, "INSERT", "checkpoints", "NEW.step > 0");
  const { id } = await t.start(null);
  await mend();
  for (const table of ["notes", "parts"]) await t.sql(`DELETE FROM ${table}`);
  await t.retry(id);
  await t.restart();
  expect(await t.runtime.getRun(id)).toMatchObject({ status: "waiting", requests: [{ subject: text }] });
});

test("settings that are changed in place do not reach a request that is open", async () => {
  const review = { approvers: ["ben"], standIns: ["chloe"], escalateAfter: "1d", escalateTo: ["head"] };
  const { flow, paid } = refunds();
  const t = await testRuntime([flow], { settings: { refund: { review } } });
  const { requests } = await t.start({ value: 5, currency: "USD" });
  await t.runtime.setStandIn("ben", { standIn: "dev", until: new Date(t.clock.now() + 1000) });
  for (const list of [review.approvers, review.standIns, review.escalateTo]) list.push("dev");

  const approval = await t.runtime.respond(requests[0].id, { decision: "approve", by: "dev" });
  expect([approval.reason, paid]).toEqual(["not-entitled", []]);
  await t.answer(requests[0], "approve");
  expect(await t.sql("SELECT 1 FROM requests WHERE progress LIKE ?", '%"dev"%')).toEqual([]);
});

test("what a caller does to the stall that it was shown does not reach the run", async () => {
  const fail = step("fail", () => Promise.reject(new Error("No luck")));
  const t = await testRuntime([workflow({ name: "fails", start: fail }).build()]);
  const { id } = await t.start(null);
  const translating = t.runtime.getRun(id).then(({ stall }) => Object.assign(stall, { message: "Kein Glück" }));
  // Calls that overlap share the run in memory.
  const [, { stall }] = await Promise.all([translating, t.runtime.getRun(id)]);
  expect(stall.message).toContain("No luck");
});

test.each([
  ["requests", "content", "launch"],
  ["parts", "text", "launch ".repeat(200)],
])("a run in memory is not approved once its subject is damaged in %s", async (table, column, topic) => {
  const { flow, published } = announcements();
  const t = await testRuntime([flow]);
  const { id, requests } = await t.start(topic);
  await t.sql(`UPDATE ${table} SET ${column} = replace(${column}, 'take 1', 'take 9')`);
  expect(await t.runtime.respond(requests[0].id, { decision: "approve", by: "ben" })).toMatchObject({
    reason: "damaged",
  });
  expect((await t.runtime.getRun(id)).stall.cause).toBe("damaged");
  expect(published).toEqual([]);
});
