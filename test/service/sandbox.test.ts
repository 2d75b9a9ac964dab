import { once } from "node:events";
import { readdirSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack/index.js";
import { folderWith, oneStep, writeFiles } from "../cli/support.js";
import { COUNTERSIGN, execute } from "./support/process.js";
import { draftCycle, startSandbox } from "./support/sandbox.js";
import { workspace } from "./support/workspace.js";

const publishing = (text) => oneStep("hello", `await ctx.publish({ channel: ctx.run.destination, body: ${text} })`);

test("with nothing set, the whole cycle works, and the card says that its text is not AI", async () => {
  const sandbox = await startSandbox();
  expect(await draftCycle(sandbox)).toEqual([expect.stringContaining("Monday")]);
  expect(textOf(await sandbox.as("U0BEN").message("*Approved*"))).toContain("not AI");
  expect(await (await fetch(sandbox.url)).text()).toContain("<title>");
  const { stdout } = await execute([...COUNTERSIGN, "runs", "list"], sandbox);
  expect(stdout).toMatch(/completed .* our spring launch/);
});

test("after kill -9 the chat is still there, and the old card's button works", async () => {
  const first = await startSandbox();
  await first.as("U0ANA").type("/draft our launch");
  const card = await first.as("U0BEN").card(1);
  await first.server.stop("SIGKILL");

  const ben = (await startSandbox(first)).as("U0BEN");
  await ben.click(card, "Approve");
  expect((await ben.message("*Approved*")).ts).toBe(card.ts);
});

test("it is a rehearsal: on loopback, with its own database, even beside a real set-up", async () => {
  const w = await workspace();
  writeFiles(w.cwd, { "workflows/hello.ts": publishing('"Rehearsal: " + ctx.rehearsal') });
  const env = { ...w.env, HOST: "0.0.0.0", DATABASE_URL: "data/real.db" };
  const { url, as } = await startSandbox({ cwd: w.cwd, env, command: [...COUNTERSIGN, "start", "--sandbox"] });
  await as("U0ANA").type("/hello there");
  await as("U0ANA").message("Rehearsal: true", "C0GENERAL");
  await as("U0ANA").type("/draft our launch");

  const card = textOf(await as("U0BEN").card(1));
  expect([card.includes("Draft number 1"), card.includes("not AI")]).toEqual([true, false]);
  expect(new URL(url).hostname).toBe("127.0.0.1");
  expect(readdirSync(join(w.cwd, "data")).filter((name) => !name.startsWith("sandbox"))).toEqual([]);
  expect(w.slack.calls).toEqual([]);
});

test("a foreign Host or Origin is refused", async () => {
  const { url } = await startSandbox();
  async function status(path, headers) {
    const [response] = await once(get(url + path, { headers }), "response");
    response.destroy();
    return response.statusCode;
  }
  for (const path of ["/", "/sandbox/screen", "/readyz"]) {
    const asked = [{ origin: url }, { host: "other.example" }, { origin: "https://other.example" }];
    expect(await Promise.all(asked.map((headers) => status(path, headers))), path).toEqual([200, 403, 403]);
  }
});

test("a configuration for a real workspace is played by samples, and each start says so", async () => {
  const config = `admins: [W012ADMIN]
workflows:
  draft:
    review: { channel: C012EDITORS, approvers: [U012AB3CD, S012LEGAL, "@editors"] }
    publish: { channel: "#all-hands" }`;
  const first = await startSandbox({ cwd: folderWith({ "countersign.yml": config }) });
  await first.as("U0ANA").type("/draft our launch");
  const card = await first.as("U0DEV").card(1, "C012EDITORS");
  await first.as("U0DEV").click(card, "Approve");
  await first.as("U0DEV").message("You are not among those", "C012EDITORS");
  expect(await first.server.stop()).toBe(0);

  const { as, server } = await startSandbox(first);
  await as("U012AB3CD").click(card, "Approve");
  const { id } = await as("U0ANA").sees(({ conversations }) => conversations.find(({ name }) => name === "all-hands"));
  await as("U0ANA").message("our launch", id);
  expect(server.stderr.match(/\S+(?= is played by)/g).sort()).toEqual([
    "#all-hands",
    "@editors",
    "C012EDITORS",
    "S012LEGAL",
    "U012AB3CD",
    "W012ADMIN",
  ]);
});

test("a saved workflow is there at once, and a broken save keeps the old code", async () => {
  const { cwd, server, as } = await startSandbox();
  const ana = as("U0ANA");
  const save = (source) => writeFiles(cwd, { "workflows/hello.ts": source });

  save(publishing('"First " + input'));
  await ana.sees(({ app }) => app.commands.some(({ command }) => command === "/hello"));
  await ana.type("/hello one");
  await ana.message("First one");

  save("export default {{");
  expect((await server.logged("keeps the code it had")).msg).toContain("hello.ts cannot be loaded");
  await ana.type("/hello two");
  await ana.message("First two");

  const reloads = server.logs().filter(({ msg }) => msg === "Reloaded").length;
  save(publishing('"Second " + input'));
  await server.logged("Reloaded", reloads + 1);
  await ana.type("/hello three");
  await ana.message("Second three");

  writeFiles(cwd, { "countersign.yml": "admins: U0BEN" });
  await server.logged("countersign.yml has changed. Restart");
});

test.each([
  ["npm start", ["npm", "start"]],
  ["npm exec, as npx does", ["npm", "exec", "--call", `"${COUNTERSIGN.join('" "')}" start`]],
])("SIGTERM sent to %s stops it gracefully", async (_name, command) => {
  const scripts = { start: `"${COUNTERSIGN.join('" "')}" start` };
  const { server } = await startSandbox({ cwd: folderWith({ "package.json": JSON.stringify({ scripts }) }), command });
  await server.stop();
  expect(server.logs().at(-1).msg).toBe("Stopped");
});
