import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { Engine } from "../../../src/runtime/engine.js";
import { officeFor } from "../../../src/runtime/office.js";
import { Runtime } from "../../../src/runtime/runtime.js";
import { buttonsOf } from "../../../src/sandbox/slack/index.js";
import { migrations } from "../../../src/store/migrations.js";
import { hasEnded } from "../../../src/store/runs.js";
import { openSqlite } from "../../../src/store/sqlite/index.js";
import { listTokens } from "../../../src/store/tokens.js";
import { sha256 } from "../../../src/workflow/json.js";
import { tempDir } from "../../support/runtime.js";
import { FILES, GENERAL, NEWS, openOffice, tally, textFor } from "./office.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const fixtures = readdirSync(HERE).filter((name) => name.startsWith("format-"));

test("the current format has a fixture (npm run fixture writes it)", () => {
  expect(fixtures).toContain(`format-${migrations.length}`);
});

describe.each(fixtures)("a database of %s", (fixture) => {
  const { now, token, seal, entries, paid, runs } = JSON.parse(readFileSync(join(HERE, fixture, "contents.json")));

  function copy() {
    const folder = tempDir();
    for (const file of FILES)
      writeFileSync(join(folder, file), gunzipSync(readFileSync(join(HERE, fixture, `${file}.gz`))));
    return folder;
  }

  test("opens with all that it held", async () => {
    const engine = new Engine(openSqlite(join(copy(), "runs.db"), "driver"), { workflows: [] });
    const runtime = new Runtime(engine);
    onTestFinished(() => runtime.close({ grace: 0 }));

    expect(await runtime.listRuns()).toHaveLength(runs.length);
    for (const { id, title, status, cause, open, outputs } of runs) {
      const run = await runtime.getRun(id);
      expect(run).toMatchObject({ title, status, requests: open, outputs: Array(outputs).fill(textFor(title)) });
      expect(run.stall?.cause).toBe(cause);
      for (const { subject } of run.requests.filter(({ kind }) => kind === "review"))
        expect(subject.text).toContain(textFor(title));
      // Reading them checks each one's checksum.
      await runtime.checkpoints(id);
    }
    expect(new Set(runs.map(({ status }) => status)).size).toBe(7);
    expect(await runtime.verifyAudit({ seal })).toMatchObject({ ok: true, entries, forgotten: 1 });
    expect(await listTokens(engine.db)).toMatchObject([{ name: "deploy-bot", hash: sha256(token), scopes: ["runs"] }]);
    expect(await officeFor(engine, "note").records(tally).get("waiting")).toEqual({
      run: runs.find(({ title }) => title === "waiting").id,
    });
  });

  test("takes each unfinished run to its end, and pays and publishes each once", async () => {
    const payments = [...paid];
    const office = await openOffice(copy(), { now, paid: payments });
    onTestFinished(() => office.close());
    const { runtime, slack, clock, done, run, card } = office;
    await done();
    await done(clock.advance("1h"));

    await done(runtime.retry((await run("failed")).id, { by: "admin" }));
    await done(runtime.cancel((await run("effect unknown")).id, { by: "admin" }));
    const [asked] = (await run("asking")).requests;
    await done(runtime.respond(asked.id, { decision: "answer", value: { colour: "red" }, by: "U0ANA" }));
    // The question's card stays, and the review gets its own.
    await done(runtime.respond((await run("asking")).requests[0].id, { decision: "approve", by: "U0BEN" }));
    for (const { title } of await runtime.listRuns({ status: "waiting" })) {
      expect(buttonsOf(card(title)).map(({ label }) => label)).toContain("Approve");
      await done(slack.as("U0CHLOE").reply(GENERAL, card(title).ts, "approve"));
    }

    const unfinished = runs.filter(({ status, title }) => !hasEnded(status) && title !== "effect unknown");
    const titles = [...unfinished.map(({ title }) => title), "command in the inbox"];
    for (const title of titles) expect(await run(title)).toMatchObject({ title, status: "completed" });
    expect((await run("in revision")).outputs).toEqual([`${textFor("in revision")} Warmer, please.`]);
    const published = [...titles, "completed", "forgotten"].map((title) => `Published ${title}`);
    expect(office.ours(NEWS).map(({ text }) => text)).toEqual(expect.arrayContaining(published));
    expect(office.ours(NEWS)).toHaveLength(published.length);
    expect(new Set(payments).size).toBe(payments.length);
    expect(payments).toHaveLength(published.length + 1);
    expect(await runtime.verifyAudit({ seal })).toMatchObject({ ok: true });
    expect(office.errors).toEqual([]);
  });
});
