// Work through the library, in a process of its own. `measured` is put around the part that counts.
import assert from "node:assert/strict";
import { openAI, openRuntime } from "countersign";
// Only to fill a database faster than people could.
import { appendAudit } from "../../dist/src/store/audit.js";
import { openDatabase } from "../../dist/src/store/open.js";
import { saveRun } from "../../dist/src/store/runs.js";
import { closedLoop } from "../measure.js";
import announce from "../sides/announce.js";
import { draftText } from "../work.js";
import { TOKEN } from "./model.js";
import { watch } from "./watch.js";
import { WORKFLOWS } from "./workflows.js";

const ENTRIES_PER_RUN = 8;
const BY = { by: "U0ANA" };

async function revise(runtime, id, times) {
  for (let n = 0; n < times; n++) {
    const [{ id: request, version }] = (await runtime.settled(id)).requests;
    const feedback = `change ${version}`;
    assert.ok((await runtime.respond(request, { decision: "revise", feedback, by: "U0BEN" })).accepted);
    assert.ok((await runtime.settled(id)).requests[0].subject.text.includes(feedback));
  }
}

const jobs = {
  async revision({ size, open, measured }) {
    const runtime = await open(announce);
    const start = async () => (await runtime.start("announce", 1, BY)).id;
    // Both sizes get the same warm-up, and are timed over five runs.
    await revise(runtime, await start(), 200);
    const ids = await Promise.all(Array.from({ length: 5 }, start));
    await Promise.all(ids.map((id) => revise(runtime, id, size - 1)));
    await measured(() => closedLoop(ids.length, 1, (n) => revise(runtime, ids[n], 1)));
  },
  async scatter({ size, open, measured }) {
    const runtime = await open(WORKFLOWS.scatter());
    const { outputs } = await measured(async () => runtime.settled((await runtime.start("scatter", size, BY)).id));
    assert.deepEqual([outputs.length, outputs.at(-1)], [size, draftText(size - 1)]);
  },
  async fan({ size, open, measured }) {
    const runtime = await open(WORKFLOWS.fan(size));
    const { outputs } = await measured(async () => runtime.settled((await runtime.start("fan", 0, BY)).id));
    assert.deepEqual(outputs, [size]);
  },
  async batch({ size, open, measured }) {
    const runtime = await open(WORKFLOWS.batch());
    const { outputs } = await measured(async () => {
      const { id, requests } = await runtime.settled((await runtime.start("batch", size, BY)).id);
      for (const request of requests) await runtime.respond(request.id, { decision: "approve", by: "U0BEN" });
      return runtime.settled(id);
    });
    assert.equal(outputs.length, size);
  },
  async chat({ size, open, measured }) {
    const runtime = await open(WORKFLOWS.chat(size));
    const { outputs } = await measured(async () => runtime.settled((await runtime.start("chat", "Talk.", BY)).id));
    assert.equal(outputs[0].transcript.length, size + 1);
  },
  async stream({ size, open, measured }) {
    const runtime = await open(WORKFLOWS.stream());
    let heard = 0;
    await measured(async () => {
      const events = runtime.events();
      await runtime.start("stream", size, BY);
      for await (const { type, text } of events) {
        if (type === "text") heard += text.length;
        if (type === "run.ended" || type === "run.stalled") break;
      }
    });
    assert.equal(heard, size * TOKEN.length);
  },

  /** Leaves runs in mid-step. The process is then killed. */
  async interrupt({ size, open }) {
    const runtime = await open(WORKFLOWS.interrupted(() => new Promise(() => {})));
    await closedLoop(size, 256, (n) => runtime.start("interrupted", n, BY));
  },
  async reviseOnly({ size, open }) {
    const runtime = await open(announce);
    const [{ id } = await runtime.start("announce", 1, BY)] = await runtime.listRuns();
    await revise(runtime, id, size);
  },
  async leaveWaiting({ size, open }) {
    const runtime = await open(announce);
    await closedLoop(size, 256, async (n) => runtime.settled((await runtime.start("announce", n, BY)).id));
  },
  async fillAudit({ size, database }) {
    const db = await openDatabase(database, "driver");
    const counts = { version: 1, step: 0, requestCount: 0, fence: 0, tries: 0, edition: 0, auditCount: 0 };
    const fields = { ...counts, workflow: "announce", requester: "U0ANA", title: "", status: "completed" };
    await closedLoop(size / ENTRIES_PER_RUN, 1000, (n) => {
      const at = Date.now();
      const run = { ...fields, id: String(n).padStart(16, "0"), createdAt: at, since: at, auditHead: "" };
      const event = { kind: "response.refused", actor: "U0BEN", facts: { n }, content: { feedback: "Shorter." } };
      const entries = Array.from({ length: ENTRIES_PER_RUN }, () => appendAudit(run, at, event));
      return db.commit([saveRun(run), ...entries]);
    });
    await db.close();
  },
  async seal({ size, open, measured }) {
    const runtime = await open(announce);
    const { ok, entries } = await measured(async () => runtime.verifyAudit({ seal: await runtime.sealAudit() }));
    assert.ok(ok && entries >= size);
  },
};

process.on("message", async ([job, { size, database, model, profile }]) => {
  let figures = null;
  const open = (workflow) => openRuntime({ database, workflows: [workflow], model: model && openAI(model) });
  async function measured(work) {
    const stop = watch(profile);
    const result = await work();
    figures = stop();
    return result;
  }
  await jobs[job]({ size, database, open, measured });
  process.send(figures);
});
process.on("disconnect", () => process.exit());
