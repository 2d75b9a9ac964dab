import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { openRuntime, workflow } from "countersign";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { checkSpace } from "../../src/cli/doctor/sqlite.js";
import { startSampleModel } from "../../src/sandbox/model/index.js";
import { startSlackStandIn } from "../../src/sandbox/slack/index.js";
import { openSqlite } from "../../src/store/sqlite/index.js";
import { countersign, folderWith, writeFiles } from "../cli/support.js";
import { SECRET } from "../draft/support.js";
import { useEnv } from "../refund/support.js";
import { announcements, step } from "../support/runtime.js";
import { localStripe } from "../support/stripe.js";

const manifest = parse(readFileSync(new URL("../../manifest.yml", import.meta.url), "utf8"));
const hook = { url: "https://cms.example/in", secret: { env: "HOOK_SECRET" } };
const saying = (text) => expect.stringMatching(text);

/** An installation with nothing wrong, but for the workflows' settings and variables that are given. */
async function installation(workflows = {}, variables = {}) {
  const [slack, model, stripe] = [await startSlackStandIn({ manifest }), await startSampleModel(), await localStripe()];
  onTestFinished(() => Promise.all([slack.close(), model.close()]));
  const refund = { review: { channel: "#review", approvers: ["@finance"] }, tiers: [{ above: "500 USD", quorum: 3 }] };
  const cwd = folderWith({ "countersign.yml": stringify({ admins: ["U0ANA"], workflows: { refund, ...workflows } }) });
  const env = {
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    SLACK_API_URL: slack.apiUrl,
    OPENAI_API_KEY: model.apiKey,
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_MODEL: "sample",
    HOOK_SECRET: SECRET,
    PORT: "0",
    ...stripe.env,
    ...variables,
  };
  useEnv(env);
  const database = join(cwd, "data/countersign.db");
  await openSqlite(database, "driver").close();
  const run = (line, changed = {}) => countersign(line, { cwd, env: { ...env, ...changed } });
  /** Each finding of this status, as a line. The exit code must agree with the findings. */
  async function found(status = "failed", changed = {}) {
    const { stdout, code } = await run("doctor --json", changed);
    const { ok, findings } = JSON.parse(stdout);
    const failed = findings.some((finding) => finding.status === "failed");
    expect([ok, code]).toEqual(failed ? [false, 1] : [true, 0]);
    return findings.filter((each) => each.status === status).map(({ check, message }) => `${check}: ${message}`);
  }
  const bytes = (suffix = "") => readFileSync(database + suffix).toString("base64");
  return { slack, model, stripe, cwd, database, run, found, bytes };
}

test("a sound installation passes, with one model call, no write to any service and no change on disk", async () => {
  const i = await installation({ draft: { publish: { channel: "C0NEWS" }, webhook: hook } });
  const disk = () => [readdirSync(i.cwd, { recursive: true }), i.bytes()];
  const before = disk();
  const { stdout, code } = await i.run("doctor");
  expect([code, stdout.match(/(?<=^ok +)\w[^:]*/gm), stdout.match(/^(?!ok).+/gm)]).toEqual([
    0,
    [
      ...["configuration", "draft webhook", "refund Stripe key", "bot token", "app-level token", "scopes"],
      ...["channel C0REVIEW", "channel C0NEWS", "group S0FINANCE", "person U0ANA"],
      ...["workflows.refund.review", "workflows.refund.tiers[0]", "model"],
      ...["database files", "free space", "database", "runs"],
    ],
    ["No check failed."],
  ]);
  expect([disk(), i.model.requests.length, i.slack.openSockets()]).toEqual([before, 1, 0]);
  expect(i.slack.calls.filter(({ method }) => /^(chat|views|files)\./.test(method))).toEqual([]);
  expect(i.stripe.calls.map(({ method }) => method)).toEqual(["GET", "GET", "GET"]);
});

test("it goes on after each failure, and repeats no secret", async () => {
  const wrong = ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "OPENAI_API_KEY", "STRIPE_SECRET_KEY", "HOOK_SECRET"];
  const i = await installation(
    { draft: { webhook: hook }, approval: { webhooks: { ci: hook } } },
    Object.fromEntries(wrong.map((name) => [name, "s3cret!"])),
  );
  const { stdout, stderr, code } = await i.run("doctor");
  expect([code, stdout.match(/(?<=^FAILED +)\w.*/gm)]).toEqual([
    1,
    [
      saying(/^draft webhook: HOOK_SECRET must hold/),
      saying(/^refund Stripe key: .*Check STRIPE_SECRET_KEY/),
      saying(/^approval webhooks: .*ci cannot be signed.*HOOK_SECRET/),
      saying(/^bot token: .*SLACK_BOT_TOKEN must be/),
      saying(/^app-level token: .*SLACK_APP_TOKEN must be/),
      saying(/^model: .*Check OPENAI_API_KEY/),
    ],
  ]);
  expect(stdout).toMatch(/^skipped +scopes.*^ok +runs.*^6 of \d+ checks failed/ms);
  expect(stdout + stderr).not.toContain("s3cret");
});

describe("the set-up", () => {
  test("a bad configuration is named by its line, and the tokens are still tried", async () => {
    const i = await installation({ draft: { reveiw: {} } });
    expect(await i.found()).toEqual([saying(/^configuration: countersign.yml.*\d+.*reveiw is not a setting/)]);
    expect(await i.found("ok")).toContainEqual(saying(/^bot token/));
  });

  test.each([
    [{ PORT: "http" }, /^environment: PORT must be/],
    [{ LOG_LEVEL: "loud" }, /^environment: LOG_LEVEL must be/],
    [{ SLACK_APP_TOKEN: "" }, /^Slack: .*partly set up/],
    [{ SLACK_APP_TOKEN: "", SLACK_BOT_TOKEN: "", SLACK_API_URL: "" }, /^Slack: .*only the sandbox.*Set SLACK_BOT/],
    [{ OPENAI_API_KEY: "", OPENAI_BASE_URL: "" }, /^model: .*Set OPENAI_API_KEY/],
    [{ DATABASE_URL: "countersign.yml/runs.db" }, /^database: .*is not a folder/],
  ])("%j fails", async (variables, failure) => {
    expect(await (await installation({}, variables)).found()).toEqual([saying(failure)]);
  });

  test("what may be intended is a warning", async () => {
    const i = await installation(
      { refund: {}, draft: { review: { channel: "C0REVIEW", approvers: ["U0ANA", "U0BEN"] } } },
      { DATABASE_URL: "new/runs.db", STRIPE_SECRET_KEY: "" },
    );
    chmodSync(join(writeFiles(i.cwd, { ".env": "" }), ".env"), 0o644);
    expect(await i.found("warning")).toEqual([
      saying(/chmod 600 .env/),
      saying(/^workflows.draft.review: Not in the review channel: U0ANA\./),
      saying(/^workflows.refund: .*Set workflows.refund.review.approvers/),
      saying(/^database: .*does not exist/),
    ]);
    expect([await i.found(), existsSync(join(i.cwd, "new"))]).toEqual([[], false]);
  });

  test("services that are down, or withhold a right, are named", async () => {
    const i = await installation({ draft: { mcp: { wiki: { command: "wiki", env: { KEY: { env: "WIKI_KEY" } } } } } });
    i.stripe.before = ({ path }) => (path.endsWith("/refunds") ? 403 : undefined);
    i.model.respondWith(() => ({ status: 404, code: "model_not_found" }));
    for (const method of ["auth.test", "apps.connections.open"]) i.slack.fault(method, { status: 503 });
    expect(await i.found()).toEqual([
      saying(/^draft MCP server wiki: .*WIKI_KEY is not set/),
      saying(/^refund Stripe key: .*write refunds/),
      saying(/^bot token: Slack did not answer.*Check the network/),
      saying(/^app-level token: Slack did not answer/),
      saying(/^model: .*Check OPENAI_MODEL/),
    ]);
  });
});

describe("Slack", () => {
  test("scopes are compared with those of this folder's manifest", async () => {
    const i = await installation();
    const bot = manifest.oauth_config.scopes.bot.filter((scope) => !["commands", "im:write"].includes(scope));
    i.slack.setManifest({ ...manifest, oauth_config: { scopes: { bot } } });
    expect(await i.found()).toEqual([saying(/^scopes: The app lacks commands, im:write\..*reinstall/)]);
  });

  test("the signing secret is not vouched for", async () => {
    const i = await installation({}, { SLACK_APP_TOKEN: "", SLACK_SIGNING_SECRET: "any" });
    expect(await i.found("skipped")).toEqual([saying(/^signing secret/)]);
  });

  test("every channel that cannot be posted in is listed, also after a rate limit", async () => {
    const i = await installation({
      draft: { review: { channel: "C0RANDOM" }, publish: { channel: "C0NEWS" } },
      research: { review: { channel: "#nowhere" }, publish: { channel: "#nowhere" } },
      brief: { review: { channel: "C0HIDDEN" } },
    });
    i.slack.workspace.archive("C0NEWS");
    i.slack.workspace.addChannel({ id: "C0HIDDEN", name: "hidden", is_private: true, members: ["U0BEN"] });
    i.slack.fault("conversations.info", { retryAfter: 1, times: 1 });
    expect(await i.found()).toEqual([
      saying(/^names: .*#nowhere/),
      saying(/^channel C0RANDOM: .*not in #random.*\/invite/),
      saying(/^channel C0NEWS: #news is archived/),
      saying(/^channel C0HIDDEN: .*Check the id.*\/invite/),
    ]);
  });

  test("approvers must exist and be active, and a group needs a full member", async () => {
    const approvers = ["U0BEN", "U0GUEST", "U0GONE", "U0TYPO", "S0TYPO", "S0LEGAL", "@nobody"];
    const i = await installation({ draft: { review: { approvers, quorum: 2 } } });
    i.slack.workspace.setGroupMembers("S0LEGAL", ["U0GUEST", "U0ROBOT", "U0GONE"]);
    expect((await i.found()).map((line) => line.split(":")[0])).toEqual([
      "names",
      "person U0GONE",
      "person U0TYPO",
      "group S0TYPO",
      "group S0LEGAL",
    ]);
  });

  test("each quorum must be within reach, in tiers and policies too, with one place to a person", async () => {
    const stages = [{ approvers: ["U0BEN"] }, { name: "Legal", approvers: ["@legal"], quorum: 2 }];
    const i = await installation({
      draft: { review: { approvers: ["U0BEN", "@legal"], quorum: 3 } },
      approval: { policies: { deploy: { stages } } },
    });
    i.slack.workspace.deactivate("U0DEV");
    expect(await i.found()).toEqual([
      saying(/^workflows.draft.review: 3 approvals are needed, and only 2.*lower the quorum/),
      saying(/^workflows.refund.tiers\[0]: 3 approvals are needed, and only 2/),
      saying(/^workflows.approval.policies.deploy: 2 approvals are needed in Legal, and only 1/),
    ]);
  });
});

describe("the database", () => {
  const pragma = (path, text) => new Sqlite(path).exec(`PRAGMA ${text}`).close();

  test.each([
    ["readable by others", (path) => chmodSync(path, 0o644), /^database files: .*chmod 600 .*countersign.db/],
    ["of a newer release", (path) => pragma(path, "user_version = 999"), /^database: .*newer Countersign.*Upgrade/],
    ["another program's", (path) => new Sqlite(path).exec("DROP TABLE runs").close(), /another program.*DATABASE_URL/],
    ["no database", (path) => writeFileSync(path, "x".repeat(5000)), /^database: .*not a database.*DATABASE_URL/],
    [
      "damaged",
      (path) => writeFileSync(path, readFileSync(path).fill(7, 4096 * 3, 4096 * 4)),
      /^database: .*is damaged.*countersign restore/,
    ],
  ])("a file that is %s fails, and is left as it is", async (_, spoil, failure) => {
    const i = await installation();
    spoil(i.database);
    const before = i.bytes();
    expect([await i.found(), i.bytes()]).toEqual([[saying(failure)], before]);
  });

  test.skipIf(process.getuid?.() === 0)("one that cannot be written fails", async () => {
    const i = await installation();
    chmodSync(i.database, 0o400);
    expect(await i.found()).toEqual([saying(/^database: .*is read-only/)]);
    expect(existsSync(`${i.database}-wal`)).toBe(false);
  });

  test("an older format is not brought up to date", async () => {
    const i = await installation();
    pragma(i.database, "user_version = 0");
    const before = i.bytes();
    expect(await i.found("ok")).toContainEqual(saying(/^database: .*next start brings its format/));
    expect(i.bytes()).toBe(before);
  });

  test("there must be room for a copy and 100 MB", () => {
    const files = { folder: "data", bytes: 400e6 };
    expect(checkSpace({ ...files, freeBytes: 500e6 })).toBe("500 MB are free.");
    expect(() => checkSpace({ ...files, freeBytes: 499e6 })).toThrow(/Only 499 MB.*Make room for 500 MB/);
  });

  test("beside a running driver, a stalled run fails and a waiting one does not", async () => {
    const i = await installation();
    const broken = workflow({ name: "broken", start: step("only", () => Promise.reject(new Error("no"))) }).build();
    const runtime = await openRuntime({ database: i.database, workflows: [announcements().flow, broken] });
    onTestFinished(() => runtime.close({ grace: 0 }));
    const start = async (name) => runtime.settled((await runtime.start(name, "x", { by: "ana" })).id);
    const { requests } = await start("announce");
    expect(await i.found()).toEqual([]);
    await start("broken");
    expect(await i.found()).toEqual([saying(/^runs: 1 stalled \(step-failed\).*runs list --stalled/)]);
    expect(await runtime.respond(requests[0].id, { decision: "approve", by: "ben" })).toMatchObject({ accepted: true });
  });
});

describe("a workflow's checks", () => {
  const own = `import { executor, workflow } from "countersign";
import { z } from "zod";
const fail = (message) => () => { throw new Error(message); };
export default workflow({
  name: "own",
  start: executor({ id: "only", input: z.string(), run() {} }),
  settings: z.object({ region: z.string().default("eu") }),
  checks: ({ region }) => [
    { name: "service", doctorOnly: true, run: fail("It is down.") },
    { name: "key", run: fail("Set the key for " + region + ".") },
  ],
}).build();`;

  test("all reach doctor, and those not marked for it alone stop start-up", async () => {
    const i = await installation();
    writeFiles(i.cwd, { "workflows/own.ts": own });
    expect(await i.found()).toEqual(["own service: It is down.", "own key: Set the key for eu."]);
    expect(await i.run("start")).toMatchObject({ code: 1, stderr: "countersign: own key: Set the key for eu.\n" });
  });

  test.each([
    [hook, "", "HOOK_SECRET is not set"],
    [hook, "not base64!", "HOOK_SECRET must hold"],
    [{ ...hook, url: { env: "HOOK_SECRET" } }, SECRET, "url must be an http"],
  ])("/draft's webhook %j with the secret %j stops start-up", async (webhook, HOOK_SECRET, why) => {
    const i = await installation({ draft: { webhook } }, { HOOK_SECRET });
    expect(await i.run("start")).toMatchObject({ code: 1, stderr: saying(`draft webhook: .*${why}`) });
  });
});
