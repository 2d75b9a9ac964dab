import { join } from "node:path";
import { openRuntime } from "countersign";
import { scriptedModel } from "countersign/testing";
import { expect, test } from "vitest";
import draft from "../../workflows/draft/index.js";
import { GENERAL, labels, testSlack, textOf } from "../support/slack.js";
import { countersign, folderWith, writeFiles } from "./support.js";

/** The command line, beside the Slack app. `noticed` lets the app's next poll happen. */
async function besideServer(options) {
  const t = await testSlack(options);
  const env = { DATABASE_URL: t.database, SLACK_BOT_TOKEN: "xoxb-1", USER: "ops" };
  const runs = (line) => countersign(`runs ${line}`, { env });
  const json = async (line) => JSON.parse((await runs(`${line} --json`)).stdout);
  return { t, runs, json, noticed: () => t.after(1000) };
}

test("list shows the newest first, and filters", async () => {
  const { t, runs, json } = await besideServer();
  await t.click(t.ben, await t.draft("first"), "Approve");
  await t.draft("second");
  const titles = async (line) => (await json(line)).map(({ title }) => title);
  expect(await titles("list")).toEqual(["second", "first"]);
  expect(await titles("list --limit 1")).toEqual(["second"]);
  expect(await titles("list --status completed")).toEqual(["first"]);
  const { stdout, stderr } = await runs("list");
  expect(stdout).toMatch(
    /^ID +WORKFLOW +STATUS.*\n\w+ +draft +waiting .* U0ANA +second\n\w+ +draft +completed .*first\n$/,
  );
  expect(stderr).toBe("");
});

test("show has the open request and the audit trail, and users' text stays text", async () => {
  const { t, runs, json } = await besideServer();
  await t.reply(t.ben, await t.draft("red\u001b[31m\nalert"), "shorter\u009b2J");
  const { id } = await t.run();
  const { stdout } = await runs(`show ${id}`);
  expect(stdout).toMatch(/Title +red\[U\+001B\]\[31m alert\n/);
  expect(stdout).toMatch(/version 2\n(│.*\n)*│ Draft number 2/);
  expect(stdout).toMatch(/response\.accepted +U0BEN .*decision="revise".*feedback="shorter/);
  const printed = stdout + (await runs("list")).stdout + (await runs(`show ${id} --json`)).stdout;
  expect([printed.includes("\u001b"), printed.includes("\u009b")]).toEqual([false, false]);
  expect((await json(`show ${id}`)).audit[0]).toMatchObject({ kind: "run.started", actor: "U0ANA" });
});

test("a stalled run is listed with its cause, and retry mends it", async () => {
  const { t, runs, json, noticed } = await besideServer({ script: ["", "A draft."] });
  await t.draft();
  const [{ run, message }] = await json("list --stalled");
  expect((await runs("list --stalled")).stdout).toContain(message);
  expect((await runs(`retry ${run.id}`)).code).toBe(0);
  await noticed();
  await t.slack.until(() => labels(t.card()).includes("Approve"));
  expect((await json(`show ${run.id}`)).audit).toContainEqual(
    expect.objectContaining({ kind: "run.retried", actor: "cli:ops" }),
  );
  expect(await runs(`retry ${run.id}`)).toMatchObject({ code: 1, stderr: expect.stringContaining("nothing to retry") });
});

test("cancel takes the buttons off the card", async () => {
  const { t, runs, noticed } = await besideServer();
  await t.draft();
  await runs(`cancel ${(await t.run()).id}`);
  await noticed();
  await t.slack.until(() => labels(t.card()).length === 0);
  expect(textOf(t.card())).toContain("cancelled");
});

test("a resumed run is reviewed again, under the server's rules, and only once a repeat is confirmed", async () => {
  const { t, runs, json, noticed } = await besideServer({ review: { approvers: ["@legal"] } });
  await t.click(t.ben, await t.draft(), "Approve");
  const { id } = await t.run();
  expect((await json(`checkpoints ${id}`))[1]).toMatchObject({ step: 1, waiting: ["review#1"] });
  expect((await runs(`checkpoints ${id}`)).stdout).toMatch(/\n1 .*review#1\n/);
  expect((await runs(`resume ${id} --from 2`)).stderr).toContain("add --repeat-effects");

  const child = await json(`resume ${id} --from 2 --repeat-effects`);
  await noticed();
  await t.slack.until(() => t.cards().length === 2);
  expect(await json(`show ${child.id}`)).toMatchObject({ parent: id, requests: [{ approvers: ["S0LEGAL"] }] });
  await t.click(t.dev, t.card(GENERAL), "Approve");
  expect(t.published()).toHaveLength(1);
  await t.click(t.chloe, t.card(GENERAL), "Approve");
  expect(t.published()).toHaveLength(2);
});

test("the database follows the set-up, and is named when that is not obvious", async () => {
  const cwd = folderWith();
  for (const name of ["sandbox", "countersign", "other"]) {
    const database = join(cwd, `data/${name}.db`);
    const runtime = await openRuntime({ database, workflows: [draft], model: scriptedModel(() => "A draft.") });
    await runtime.settled((await runtime.start("draft", { topic: name }, { by: "ana" })).id);
    await runtime.close();
  }
  const read = async (env, flags = "") => {
    const { stdout, stderr } = await countersign(`runs list --json${flags}`, { cwd, env });
    return [JSON.parse(stdout)[0].title, stderr];
  };
  expect(await read({})).toEqual(["sandbox", expect.stringContaining("data/sandbox.db")]);
  expect(await read({ DATABASE_URL: "data/other.db" })).toEqual(["other", expect.stringContaining("--sandbox")]);
  writeFiles(cwd, { ".env": "SLACK_BOT_TOKEN=xoxb-1" });
  expect(await read({})).toEqual(["countersign", ""]);
  expect(await read({}, " --sandbox")).toEqual(["sandbox", ""]);
});

test("an unknown run and a missing database are one line each", async () => {
  const { runs } = await besideServer();
  expect(await runs("show nope")).toEqual({
    code: 1,
    stdout: "",
    stderr: "countersign: There is no run with the id nope.\n",
  });
  expect((await countersign("runs list")).stderr).toMatch(/^countersign: There is no database at .*\n$/);
});
