import { chmodSync, existsSync, readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { marked } from "marked";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../cli/support.js";
import { COUNTERSIGN, execute, launch, ROOT } from "./support/process.js";
import { startSandbox } from "./support/sandbox.js";
import { MODES, workspace } from "./support/workspace.js";

const blocks = marked.lexer(readFileSync(`${ROOT}docs/api.md`, "utf8")).filter(({ type }) => type === "code");
const documented = (words) => blocks.find(({ text }) => text.includes(words)).text;

async function served(mode) {
  const w = await workspace(mode);
  writeFiles(w.cwd, { "countersign.yml": 'workflows: { approval: { review: { channel: "#general" } } }' });
  const token = (await w.cli("tokens create ci")).stdout.trim();
  await w.start();
  const caller = { COUNTERSIGN_URL: w.url, COUNTERSIGN_TOKEN: token };
  return Object.assign(w, { caller, startAgain: () => w.start({ PORT: new URL(caller.COUNTERSIGN_URL).port }) });
}

async function curl(words, env) {
  const running = launch(["sh", "-c", documented(words)], { env: { ...env, no_proxy: "127.0.0.1" } });
  await running.exited;
  return JSON.parse(running.stdout);
}

test.each(MODES)("the documented curl lines ask and get the answer, with a crash in between (%s)", async (mode) => {
  const w = await served(mode);
  const { id } = await curl("Idempotency-Key", w.caller);
  const card = await w.card(1);
  await w.kill();
  await w.startAgain();
  expect((await curl("Idempotency-Key", w.caller)).id).toBe(id);
  const answer = curl("?wait=", { ...w.caller, ID: id });
  await w.ben.click(card, "Approve");
  expect(await answer).toMatchObject({ status: "approved", by: ["U0BEN"], title: "Deploy 1.4 to production?" });
  expect(w.cards()).toHaveLength(1);
});

test("the same lines work in the sandbox, with no configuration", async () => {
  const { cwd, url, as } = await startSandbox();
  const token = (await execute([...COUNTERSIGN, "tokens", "create", "ci"], { cwd })).stdout.trim();
  const env = { COUNTERSIGN_URL: url, COUNTERSIGN_TOKEN: token };
  const { id } = await curl("Idempotency-Key", env);
  const ben = as("U0BEN");
  await ben.click(await ben.card(1), "Approve");
  expect((await curl("?wait=", { ...env, ID: id })).status).toBe("approved");
});

const TRANSPORTS = {
  http: ({ COUNTERSIGN_URL: url, COUNTERSIGN_TOKEN: token }) =>
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  stdio: (env, cwd) => new StdioClientTransport({ command: COUNTERSIGN[0], args: [COUNTERSIGN[1], "mcp"], env, cwd }),
};

test.each(Object.keys(TRANSPORTS))("the MCP SDK's client asks over %s, with a crash in between", async (transport) => {
  const w = await served();
  const client = new Client({ name: "test", version: "1" });
  await client.connect(TRANSPORTS[transport](w.caller, w.cwd));
  onTestFinished(() => client.close());
  await client.listTools();
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;

  const { id, approved } = await call("request_approval", { title: "Delete the old backups?" });
  expect(approved).toBe(false);
  await w.card(1);
  await w.kill();
  await w.startAgain();
  await w.ben.reply("C0GENERAL", (await w.card(1)).ts, "only those before 2020");
  expect(await call("wait_for_approval", { id })).toMatchObject({ approved: false, status: "revise" });
  await call("submit_revision", { id, version: 2, title: "Delete the backups from before 2020?" });
  const answer = call("wait_for_approval", { id });
  await w.ben.click(await w.card(2), "Approve");
  expect(await answer).toMatchObject({ approved: true, version: 2, by: ["U0BEN"] });
});

test.each([
  ["approve", "SIGKILL", 0],
  ["reject", "SIGTERM", 3],
])("the documented cron line runs its job only on approval (%s, after a %s)", async (reply, signal, code) => {
  const w = await served();
  writeFiles(w.cwd, {
    ".env": Object.entries(w.caller)
      .map((pair) => pair.join("="))
      .join("\n"),
    "node_modules/.bin/countersign": `#!/bin/sh\nexec "${COUNTERSIGN.join('" "')}" "$@"`,
    "purge.sh": "#!/bin/sh\ntouch purged",
  });
  for (const script of ["node_modules/.bin/countersign", "purge.sh"]) chmodSync(`${w.cwd}/${script}`, 0o755);
  // As cron does: five fields go, and so does the backslash before a percent sign.
  const command = documented("* * *")
    .replace(/^(?:\S+ +){5}/, "")
    .replaceAll("\\%", "%")
    .replace("/srv/jobs", w.cwd);
  const job = launch(["sh", "-c", command], {});
  const card = await w.card(1);
  await job.until(() => job.stderr.includes("Waiting"));
  await w.server.stop(signal);
  await w.startAgain();
  await w.ben.reply(card.channel, card.ts, reply);
  expect(await job.exited).toBe(code);
  expect(existsSync(`${w.cwd}/purged`)).toBe(code === 0);
  expect(w.cards()).toHaveLength(1);
});

test("an interrupted ask withdraws its card", async () => {
  const w = await served();
  const asking = launch([...COUNTERSIGN, "ask", "Deploy?"], { cwd: w.cwd, env: w.caller });
  await w.card(1);
  await asking.until(() => asking.stderr.includes("Waiting"));
  expect(await asking.stop()).toBe(6);
  await w.cardSaying("Withdrawn");
});
