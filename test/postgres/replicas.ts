import { fakeClock } from "countersign/testing";
import { expect, onTestFinished } from "vitest";
import { Engine } from "../../src/runtime/engine.js";
import { Runtime } from "../../src/runtime/runtime.js";
import { openDatabase } from "../../src/store/open.js";
import { newDatabase, sql } from "../support/database.js";

export const eventually = (read) => expect.poll(read, { timeout: 60_000 });

/** A database and a clock, to which `add` adds a replica: a runtime, with its engine. */
export async function testReplicas() {
  const database = await newDatabase();
  const clock = fakeClock();
  return {
    database,
    clock,
    sql: (...statement) => sql(database, ...statement),
    async add(workflows, { database: address = database, ...options } = {}) {
      const engine = new Engine(await openDatabase(address, "driver"), { workflows, clock, ...options });
      onTestFinished(() => engine.close(0));
      await engine.drive();
      return Object.assign(new Runtime(engine), { engine });
    },
  };
}

/** Starts another replica of a `testSlack`, which becomes its `app` and serves its API. Returns the one before. */
export async function addApp(t) {
  const { app } = t;
  onTestFinished(() => app.close(0));
  await t.start();
  return app;
}

/** What becomes of a frozen replica's job: it takes no more, and the one that it has is up for others. */
export async function loseJob(t, queue, key) {
  const stopped = queue.stop();
  await sql(t.database, "DELETE FROM bullmq.job WHERE name = ?", key);
  t.clock.advance("3s");
  return { stopped };
}

export const kindsOf = async (runtime, id) => (await runtime.audit(id)).map(({ kind }) => kind);
