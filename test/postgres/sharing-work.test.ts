import { records, workflow } from "countersign";
import { expect, test } from "vitest";
import { z } from "zod";
import { announcements, gate, step } from "../support/runtime.js";
import { eventually, kindsOf, loseJob, testReplicas } from "./replicas.js";

const BY_ANA = { by: "ana" };
const oneStep = (run) => workflow({ name: "only", start: step("only", run) }).build();
const tallies = records({ name: "tallies", schema: z.number() });

test.each([
  ["notes", (ctx) => ctx.remember("first", () => 1).then(() => ctx.remember("second", () => 2))],
  ["update of a record", (ctx) => ctx.records(tallies).update("paid", () => 1)],
  ["batch of records", (ctx) => ctx.records(tallies).setMany([["paid", 1]])],
  ["intent of an effect", (ctx, happened) => ctx.once("pay", () => happened.push("paid"))],
  ["stall", () => Promise.reject(new Error("It failed."))],
  ["superstep", (ctx) => ctx.output("stale")],
])("a worker that has been replaced cannot commit its %s", async (_, act) => {
  const t = await testReplicas();
  const [sleeping, working] = [gate(), gate()];
  const turns = [sleeping, working];
  const happened = [];
  const flow = oneStep(async (_input, ctx) => {
    const turn = turns.shift();
    await turn.pass();
    await (turn === sleeping ? act(ctx, happened) : ctx.output("fresh"));
  });
  const first = await t.add([flow]);
  const { id } = await first.start("only", "", BY_ANA);
  await sleeping.reached;
  const second = await t.add([flow]);
  const { stopped } = await loseJob(t, first.engine.driver.queue, id);
  await working.reached;

  // The clock's move has also set off the hourly seal.
  const tables = ["runs", "notes", "records", "effects", "checkpoints", "audit WHERE kind <> 'runs.sealed'"];
  const stored = () => Promise.all(tables.map((table) => t.sql(`SELECT * FROM ${table}`)));
  const before = await stored();
  sleeping.open();
  await stopped;
  expect([await stored(), happened]).toEqual([before, []]);
  working.open();
  expect(await second.settled(id)).toMatchObject({ status: "completed", outputs: ["fresh"] });
});

test("a run that was committed but never queued is found again", async () => {
  const t = await testReplicas();
  const flow = oneStep((input, ctx) => ctx.output(input));
  const [first, second] = [await t.add([flow]), await t.add([flow])];
  await t.sql("ALTER TABLE bullmq.job ADD CONSTRAINT lost CHECK (queue <> 'runs')");
  const { id } = await first.start("only", "found", BY_ANA);
  await first.close();
  await t.sql("ALTER TABLE bullmq.job DROP CONSTRAINT lost");
  await second.engine.idle();
  expect((await second.getRun(id)).status).toBe("running");
  t.clock.advance("3s");
  expect(await second.settled(id)).toMatchObject({ status: "completed", outputs: ["found"] });
});

test("an approved run does not wait behind a backlog of new ones", async () => {
  const t = await testReplicas();
  const held = Array.from({ length: 12 }, gate);
  const { flow } = announcements();
  const replica = await t.add([flow, oneStep((n) => held[n].pass())], { limits: { modelCalls: 1 } });
  const { id, requests } = await replica.settled((await replica.start("announce", "launch", BY_ANA)).id);
  for (const n of held.keys()) await replica.start("only", n, BY_ANA);
  await held[7].reached;
  await replica.respond(requests[0].id, { decision: "approve", by: "ben" });
  await eventually(async () => (await replica.getRun(id)).status).toBe("completed");
});

test("the audit record verifies, and is all sealed, after three replicas have answered and sealed at once", async () => {
  const t = await testReplicas();
  const { flow, published } = announcements();
  const replicas = [await t.add([flow]), await t.add([flow]), await t.add([flow])];
  const seals = new Set();
  let isBusy = true;
  const sealing = replicas.map(async (replica) => {
    while (isBusy) seals.add(await replica.sealAudit());
  });
  const ids = await Promise.all(
    Array.from({ length: 12 }, async (_, n) => {
      const [starter, reviser, watcher] = [n, n + 1, n + 2].map((index) => replicas[index % 3]);
      const { id } = await starter.start("announce", `topic ${n}`, BY_ANA);
      const open = async () => (await watcher.settled(id)).requests[0].id;
      await reviser.respond(await open(), { decision: "revise", feedback: "shorter", by: "ben" });
      const second = await open();
      await Promise.all(replicas.map((each, n) => each.respond(second, { decision: "approve", by: `approver ${n}` })));
      return (await watcher.settled(id)).id;
    }),
  );
  isBusy = false;
  await Promise.all(sealing);

  const [replica] = replicas;
  const seal = await replica.sealAudit();
  for (const each of [seal, [...seals].at(seals.size / 2)])
    expect(await replica.verifyAudit({ seal: each })).toMatchObject({ ok: true, runs: 12 });
  expect([published.length, seals.size > 3]).toEqual([12, true]);
  const record = (await t.sql("SELECT facts FROM audit WHERE kind = 'runs.sealed'")).map(({ facts }) => facts).join();
  for (const id of ids) {
    expect(record).toContain((await replica.audit(id)).at(-1).hash);
    expect((await kindsOf(replica, id)).filter((kind) => kind === "response.accepted")).toHaveLength(2);
  }
});
