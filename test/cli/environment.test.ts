import { expect, test } from "vitest";
import { loadEnvFile } from "../../src/cli/env-file.js";
import { addressFor, databasePath, slackCredentials } from "../../src/cli/environment.js";
import { createLog } from "../../src/cli/log.js";
import { folderWith } from "./support.js";

const SOCKET = { SLACK_BOT_TOKEN: "xoxb-1", SLACK_APP_TOKEN: "xapp-1" };
const HTTP = { SLACK_BOT_TOKEN: "xoxb-1", SLACK_SIGNING_SECRET: "secret" };

test(".env fills in what the environment leaves unset or blank, however it was saved", () => {
  const lines = ["\ufeffFIRST=1", "SET=file", "BLANK=file", "EMPTY=", "  # a note", 'export QUOTED="a b" # why'];
  const env = { SET: "real", BLANK: " " };
  loadEnvFile({ cwd: folderWith({ ".env": lines.join("\r\n") }), env });
  expect(env).toEqual({ FIRST: "1", SET: "real", BLANK: "file", QUOTED: "a b" });
});

test("the Slack variables choose the mode", () => {
  expect(slackCredentials({ SLACK_BOT_TOKEN: "", SLACK_APP_TOKEN: " " })).toBeUndefined();
  expect(slackCredentials(HTTP)).toEqual({ botToken: "xoxb-1", signingSecret: "secret" });
  expect(slackCredentials({ ...HTTP, ...SOCKET, SLACK_API_URL: "https://slack.example/api" })).toEqual({
    botToken: "xoxb-1",
    appToken: "xapp-1",
    apiUrl: "https://slack.example/api/",
  });
});

test.each([
  [{ SLACK_BOT_TOKEN: "xoxb-1" }, "Set SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP mode), or"],
  [{ SLACK_APP_TOKEN: "xapp-1" }, "Set SLACK_BOT_TOKEN, or"],
  [{ SLACK_TOKEN: "xoxb-1" }, "(SLACK_TOKEN). Set SLACK_BOT_TOKEN, and SLACK_APP_TOKEN"],
  [{ ...SOCKET, SLACK_BOT_TOKEN: "“xoxb-1”" }, "SLACK_BOT_TOKEN must be one word"],
  [{ ...SOCKET, SLACK_API_URL: "slack.example" }, "SLACK_API_URL must be"],
])("%j is an error, not the sandbox", (env, message) => {
  expect(() => slackCredentials(env)).toThrow(message);
});

test("only HTTP mode listens beyond loopback unasked", () => {
  const address = (env) => addressFor(env, slackCredentials(env));
  expect(address(SOCKET)).toEqual({ host: "127.0.0.1", port: 3000 });
  expect(address({ ...HTTP, PORT: "0" })).toEqual({ host: "0.0.0.0", port: 0 });
  expect(address({ ...HTTP, HOST: "::1", PORT: "" })).toEqual({ host: "::1", port: 3000 });
  for (const PORT of ["http", "-1", "65536", "80.5"]) expect(() => address({ ...HTTP, PORT })).toThrow("PORT must be");
});

test("DATABASE_URL is a path or a PostgreSQL address, and any other is refused without being repeated", () => {
  expect(databasePath({})).toBe("data/countersign.db");
  expect(databasePath({ DATABASE_URL: "C:\\data\\runs.db" })).toBe("C:\\data\\runs.db");
  expect(databasePath({ DATABASE_URL: "postgres://ana:hunter2@db/runs" })).toBe("postgres://ana:hunter2@db/runs");
  const slips = [
    '"postgres://ana:hunter2@db/runs"',
    "URL=postgres://ana:hunter2@db",
    "host=db password=hunter2",
    "~/runs.db",
  ];
  for (const DATABASE_URL of [
    "file:./runs.db",
    "sqlite:///runs.db",
    ":memory:",
    "mysql://ana:hunter2@db/runs",
    ...slips,
  ])
    expect(() => databasePath({ DATABASE_URL })).toThrow(/^DATABASE_URL must be the path(?!.*hunter2)/);
});

test("a logged error leaves out its text and the request that it carries", async () => {
  const lines = [];
  const log = await createLog({ env: { LOG_LEVEL: "WARN" }, stdout: { write: (line) => lines.push(line) } });
  log.info({}, "Too quiet");
  log.error({ err: Object.assign(new Error("Refused", { cause: new Error("xoxb-1") }), { body: "xoxb-1" }) }, "Failed");
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { msg: "Failed", err: { type: "Error", stack: expect.stringContaining("environment.test.ts") } },
  ]);
  expect(lines[0]).not.toMatch(/xoxb-1|Refused/);
  await expect(createLog({ env: { LOG_LEVEL: "loud" } })).rejects.toThrow("LOG_LEVEL must be one of");
});
