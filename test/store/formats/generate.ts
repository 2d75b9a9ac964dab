// Writes the fixture of the current database format: npm run fixture
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { createToken, revokeToken } from "../../../src/http/tokens.js";
import { idleHere } from "../../../src/runtime/work/replicas.js";
import { migrations } from "../../../src/store/migrations.js";
import { StepError } from "../../../src/workflow/errors.js";
import { FILES, GENERAL, openOffice } from "./office.js";

const target = fileURLToPath(new URL(`format-${migrations.length}`, import.meta.url));
if (existsSync(target)) throw new Error(`${target} exists. The fixture of a released format is never written again.`);

const hanging = new Set();
const hang = (name) => new Promise(() => hanging.add(name));
const fail = (error) => () => Promise.reject(error);
const TROUBLE = {
  "write mid-step": hang,
  "rewrite in revision": hang,
  "pay mid-effect": hang,
  "write failed": fail(new Error("The step broke.")),
  "write retrying": fail(new StepError("outage", "The service is down.", { transient: true })),
  "pay effect unknown": fail(new Error("The answer was lost.")),
};

const folder = mkdtempSync(join(tmpdir(), "countersign-"));
const paid = [];
const office = await openOffice(folder, {
  now: "2030-01-07T09:00:00Z",
  paid,
  at: (place, name) => TROUBLE[`${place} ${name}`]?.(name),
});
const { app, slack, clock, runtime, done, card, run } = office;
const [ana, ben] = [slack.as("U0ANA"), slack.as("U0BEN")];
const start = (name, workflow = "note") => done(ana.command(GENERAL, `/${workflow} ${name}`));
const reply = (name, text) => ben.reply(GENERAL, card(name).ts, text);
const approve = (name) => ben.click(card(name), "Approve");

await start("expired", "brief");
await done(clock.advance("2h"));
await done(clock.advance("2m"));
for (const name of ["completed", "rejected", "cancelled", "forgotten", "waiting", "second version", "asking"])
  await start(name);
for (const name of ["effect unknown", "in revision", "mid-effect", "click in the inbox", "failed"]) await start(name);
await start("one vote of two", "pair");
await start("changed code", "retired");
for (const name of ["completed", "forgotten", "effect unknown", "one vote of two"]) await done(approve(name));
await done(reply("rejected", "reject: not now"));
await done(reply("second version", "Shorter, please."));
await runtime.cancel((await run("cancelled")).id, { by: "U0ANA" });
await done(runtime.forget([(await run("forgotten")).id], { by: "U0ANA" }));
await app.replaceWorkflows(office.workflows.filter(({ name }) => name !== "retired"));
await done(approve("changed code"));

const token = await createToken(app.engine, "deploy-bot", ["runs"], "cli:ana");
await createToken(app.engine, "revoked", ["admin"], "cli:ana");
app.engine.outbox.divert("revocation", async () => {});
await done(revokeToken(app.engine, "revoked", "cli:ana"));
await runtime.setStandIn("U0CHLOE", { standIn: "U0DEV", until: new Date("2031-01-01") });
const seal = await runtime.sealAudit();
await start("retrying");

// From here on steps hang, so the engine is never idle again.
await reply("in revision", "Warmer, please.");
await approve("mid-effect");
await ana.command(GENERAL, "/note mid-step");
while (hanging.size < 3) await nextTurn();
await idleHere([app.engine.inbox.queue, app.engine.outbox.queue]);
await app.engine.outbox.stop();
await ana.command(GENERAL, "/note card in the outbox");
while (!(await runtime.listRuns({ status: "waiting" })).some(({ title }) => title === "card in the outbox"))
  await nextTurn();
await app.engine.inbox.stop();
await approve("click in the inbox");
await ana.command(GENERAL, "/note command in the inbox");

const runs = [];
for (const { id } of await runtime.listRuns()) {
  const { title, status, stall, requests, outputs } = await runtime.getRun(id);
  const open = requests.map(({ id, digest, approvedBy }) => ({ id, digest, approvedBy }));
  runs.push({ id, title, status, cause: stall?.cause, open, outputs: outputs.length });
}
const { entries } = await runtime.verifyAudit({ seal });
await office.close();

mkdirSync(target);
for (const file of FILES) writeFileSync(join(target, `${file}.gz`), gzipSync(readFileSync(join(folder, file))));
const contents = { now: clock.now(), token, seal, entries, paid, runs };
writeFileSync(join(target, "contents.json"), `${JSON.stringify(contents, null, 2)}\n`);
rmSync(folder, { recursive: true });
console.table(runs.map(({ title, status, cause }) => ({ title, status, cause })));
process.exit();
