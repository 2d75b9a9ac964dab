import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { buttonsOf, textOf } from "../../src/sandbox/slack/index.js";
import { writeFiles } from "../cli/support.js";
import { COUNTERSIGN, execute, launch } from "./support/process.js";
import { GENERAL, MODES, workspace } from "./support/workspace.js";

const oneLine = (pattern) => expect.stringMatching(new RegExp(`^countersign: .*${pattern}.*\n$`));

describe("starting", () => {
  test.each(MODES)("in %s mode it is alive at once, and ready only when it takes Slack's requests", async (mode) => {
    const w = await workspace(mode);
    const slow = w.slack.fault(mode === "http" ? "auth.test" : "apps.connections.open", { hold: "before" });
    await w.launch();
    await w.slack.until(() => slow.hits);
    const statuses = () =>
      Promise.all([w.status("/healthz"), w.status("/readyz"), w.status("/slack/events", { method: "POST" })]);
    expect(await statuses()).toEqual([200, 503, 503]);
    slow.release();
    await w.server.logged("Ready");
    expect(await statuses()).toEqual([200, 200, mode === "http" ? 401 : 404]);
  });

  test.each([
    [{ OPENAI_API_KEY: "", OPENAI_BASE_URL: "" }, "Set OPENAI_API_KEY"],
    [{ SLACK_APP_TOKEN: "" }, "Set SLACK_APP_TOKEN"],
    [{ SLACK_BOT_TOKEN: "xoxb-wrong" }, "SLACK_BOT_TOKEN must be"],
    [{ SLACK_APP_TOKEN: "xapp-wrong" }, "SLACK_APP_TOKEN must be"],
    [{ DATABASE_URL: "mysql://localhost/runs" }, "DATABASE_URL must be the path of a SQLite file"],
    [{ DATABASE_URL: "countersign.yml" }, "cannot be opened"],
    [{ COUNTERSIGN_CONFIG: "typo.yml" }, "typo.yml:1: admin is not a setting"],
    [{ COUNTERSIGN_CONFIG: "stranger.yml" }, "names #nowhere, which Slack does not know"],
  ])("%j stops it with one line: %s", async (env, message) => {
    const w = await workspace();
    writeFiles(w.cwd, {
      "typo.yml": "admin: U0ANA",
      "stranger.yml": 'workflows: { draft: { review: { channel: "#nowhere" } } }',
    });
    expect(await w.cli("start", env)).toMatchObject({ code: 1, stderr: oneLine(message) });
    expect(existsSync(join(w.cwd, "data/sandbox.db"))).toBe(false);
  });

  test("a scope that the app lacks is named as soon as it is ready", async () => {
    const w = await workspace();
    const manifest = structuredClone(w.slack.manifest());
    manifest.oauth_config.scopes.bot = manifest.oauth_config.scopes.bot.filter((scope) => scope !== "users:read");
    w.slack.setManifest(manifest);
    await w.start();
    const advice = 'Paste the output of "countersign manifest" into its App Manifest page, and reinstall it.';
    expect(await w.server.logged(`The app lacks users:read. ${advice}`)).toMatchObject({ level: 40 });
  });

  test("its settings can all come from .env", async () => {
    const w = await workspace();
    writeFiles(w.cwd, {
      ".env": Object.entries(w.env)
        .map((pair) => pair.join("="))
        .join("\n"),
    });
    await launch([...COUNTERSIGN, "start"], { cwd: w.cwd }).logged("Ready");
    expect(textOf(await w.draft())).toContain("Draft number 1");
  });

  test("a second process is refused for its database first, and else for its port", async () => {
    const w = await workspace();
    await w.start();
    const PORT = new URL(w.url).port;
    expect(await w.cli("start", { PORT })).toMatchObject({ code: 1, stderr: oneLine("already running on") });
    expect(await w.cli("start", { PORT, DATABASE_URL: "other.db" })).toMatchObject({
      code: 1,
      stderr: oneLine(`Port ${PORT} is already in use`),
    });
    expect(textOf(await w.draft())).toContain("Draft number 1");
  });
});

describe("stopping", () => {
  test.each(MODES)("in %s mode SIGTERM lets the step under way finish, and takes no more", async (mode) => {
    const w = await workspace(mode);
    await w.start();
    const called = w.holdModel();
    await w.ana.command(GENERAL, "/draft our launch");
    const answer = await called;
    w.server.stop();
    await w.server.logged("Stopping");
    expect(await w.status("/readyz")).toBe(503);
    w.server.stop("SIGINT");
    answer("Finished in time.");
    expect(await w.server.exited).toBe(0);

    await w.start();
    expect([textOf(await w.card(1)), w.writings().length]).toEqual([expect.stringContaining("Finished in time."), 1]);
  });

  test.each(["auth.test", "apps.connections.open"])("it stops while %s keeps failing", async (method) => {
    const w = await workspace();
    const outage = w.slack.fault(method, { status: 503 });
    await w.launch();
    await w.slack.until(() => outage.hits);
    expect([await w.server.stop("SIGINT"), w.server.stderr]).toEqual([0, ""]);
  });

  test("a reader that closes the pipe does not crash it", async () => {
    const w = await workspace();
    await w.start();
    w.server.child.stdout.destroy();
    await w.draft();
    const list = launch([...COUNTERSIGN, "runs", "list"], w);
    list.child.stdout.destroy();
    expect([await list.exited, list.stderr]).toEqual([0, ""]);
    expect([await w.server.stop(), w.server.stderr]).toEqual([0, ""]);
  });
});

describe("the socket", () => {
  test("after it closes and two opens fail, the third takes a click", async () => {
    const w = await workspace();
    await w.start();
    const card = await w.draft();
    const outage = w.slack.fault("apps.connections.open", { status: 503, times: 2 });
    w.slack.dropSockets();
    await w.slack.until(() => outage.hits === 2);
    expect(await w.status("/readyz")).toBe(503);
    await w.slack.until(() => w.slack.openSockets() === 1);
    await w.ben.click(card, "Approve");
    expect([await w.published(), await w.status("/readyz")]).toEqual([["Draft number 1 of the text."], 200]);
  });

  test("invalid_auth on reconnecting ends the process with the cause", async () => {
    const w = await workspace();
    await w.start();
    w.slack.fault("apps.connections.open", { error: "invalid_auth" });
    w.slack.dropSockets();
    expect([await w.server.exited, w.server.stderr]).toEqual([1, oneLine("invalid_auth.*SLACK_APP_TOKEN")]);
  });
});

test("list, show, retry and cancel work beside the server", async () => {
  const w = await workspace();
  await w.start();
  const called = w.holdModel();
  await w.ana.command(GENERAL, "/draft our launch");
  (await called)({ refusal: "No." });
  await w.cardSaying("Stalled");

  const [{ run }] = JSON.parse((await w.cli("runs list --stalled --json")).stdout);
  expect((await w.cli(`runs retry ${run.id}`)).code).toBe(0);
  await w.card(1);
  expect((await w.cli(`runs show ${run.id}`)).stdout).toMatch(/Draft number 2.*run\.stalled.*run\.retried/s);
  expect((await w.cli(`runs cancel ${run.id}`)).code).toBe(0);
  expect(buttonsOf(await w.cardSaying("cancelled"))).toEqual([]);
});

test("`run` takes its answers as they are typed, and ends though its input stays open", async () => {
  const { cwd } = await workspace();
  const run = launch([...COUNTERSIGN, "run", "draft", "our launch"], { cwd });
  await run.until(() => run.stderr.endsWith("> "));
  run.child.stdin.write("approve\n");
  expect([await run.exited, JSON.parse(run.stdout).topic]).toEqual([0, "our launch"]);
  expect((await execute([...COUNTERSIGN, "run", "draft", "our launch"], { cwd })).code).toBe(4);
});
