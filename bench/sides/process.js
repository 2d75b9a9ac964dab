// One side in a process of its own. Each message names a job, and is answered with its result.
import assert from "node:assert/strict";
import Sqlite from "better-sqlite3";
import { closedLoop, loopFor, medianMs } from "../measure.js";
import { cycleOn } from "../work.js";
import { watchDurability } from "./durability.js";

let assertDurable = watchDurability(Sqlite);
let side;
let cycle;

const jobs = {
  async open(module, database, options) {
    const loaded = await import(module);
    // PostgreSQL's settings are checked at the server.
    assertDurable = database.startsWith("postgres:") ? () => {} : (loaded.assertDurable ?? assertDurable);
    side = await loaded.open(database, options);
    cycle = cycleOn(side);
  },
  async cycles(seconds, width) {
    const result = await loopFor(seconds, width, cycle);
    assertDurable();
    return result;
  },
  async leaveWaiting(count, by) {
    await closedLoop(count, 256, async (n) => assert.ok((await side.start(n, by)).draft));
    // A server that had taken these on over time would have sealed them.
    await side.runtime.sealAudit();
  },
  oldest: (expected) => medianMs(201, async () => assert.equal((await side.oldest(50)).length, expected)),
  async close() {
    await side.close();
  },
};

process.on("message", async ([job, ...args]) => process.send((await jobs[job](...args)) ?? null));
process.on("disconnect", () => process.exit());
