import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { mcpTools } from "countersign";
import { scriptedModel } from "countersign/testing";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { call, calls, helper, hosted, httpServer, quick, sendError, toolMessages } from "../agent/support.js";
import { tempDir } from "../support/runtime.js";

const everything = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
const preload = (code) => ["--import", `data:text/javascript,${encodeURIComponent(code)}`];
const stdio = { command: process.execPath, args: [everything, "stdio"] };

// The server would listen on a fixed port of every interface.
const onLoopback = preload(`
  import { Server } from "node:net";
  const { listen } = Server.prototype;
  Server.prototype.listen = function () {
    return listen.call(this, 0, "127.0.0.1", () => process.send(this.address().port));
  };`);

const http = { url: "" };
let server: ChildProcess;
let log = "";
beforeAll(async () => {
  server = spawn(process.execPath, [...onLoopback, everything, "streamableHttp"], {
    env: {},
    stdio: ["ignore", "pipe", "inherit", "ipc"],
  });
  server.stdout.on("data", (text) => {
    log += text;
  });
  http.url = `http://127.0.0.1:${(await once(server, "message"))[0]}/mcp`;
});
afterAll(() => server.kill());
afterEach(() => vi.unstubAllEnvs());

describe.each([
  ["stdio", stdio],
  ["streamable HTTP", http],
])("over %s", (_, address) => {
  const tools = (options) => [mcpTools({ name: "demo", ...address, ...options })];

  test("a safe tool runs at once, and any other waits for approval across a restart", async () => {
    const t = await hosted({ tools: tools({ safe: ["echo"] }) }, [
      calls(["demo_echo", { message: "hi" }], ["demo_get-sum", { a: 2, b: 3 }]),
      "Done.",
    ]);
    const { requests } = await t.start("Go");
    expect(requests.map(({ subject }) => subject)).toEqual([{ tool: "demo_get-sum", arguments: { a: 2, b: 3 } }]);
    await t.restart();
    expect((await t.answer(requests[0], "approve")).outputs).toEqual(["Done."]);
    expect(toolMessages(t.model)).toEqual(["Echo: hi", "The sum of 2 and 3 is 5."]);
  });

  test("`only` hides the rest, and invalid arguments reach no person", async () => {
    const model = scriptedModel([calls(["demo_get-sum", { a: "two" }], ["demo_echo", { message: "hi" }]), "Sorry."]);
    await helper({ tools: tools({ only: ["get-sum"] }) }).run("Go", { model });
    expect(model.requests[0].tools).toMatchObject([{ name: "demo_get-sum", parameters: { required: ["a", "b"] } }]);
    expect(toolMessages(model)).toEqual([
      expect.stringContaining("must be number"),
      expect.stringContaining("no tool"),
    ]);
    await expect(helper({ tools: tools({ only: ["sum"] }) }).run("Go", { model })).rejects.toThrow('has no tool "sum"');
  });

  test("structured results, images and the server's own errors reach the model as text", async () => {
    const asked = [
      ["get-structured-content", { location: "Chicago" }],
      ["get-tiny-image", {}],
      ["get-resource-reference", { resourceId: -1 }],
    ];
    const model = scriptedModel([calls(...asked.map(([name, args]) => [`demo_${name}`, args])), "Done."]);
    await helper({ tools: tools({ safe: asked.map(([name]) => name) }) }).run("Go", { model });
    const [weather, image, error] = toolMessages(model);
    expect(JSON.parse(weather)).toHaveProperty("temperature");
    expect([image, error]).toEqual([
      expect.stringContaining("[image left out"),
      expect.stringContaining("Invalid resourceId"),
    ]);
  });

  test("an approved call that times out has an unknown outcome", async () => {
    const slow = call("demo_trigger-long-running-operation", { duration: 60, steps: 1 });
    // The same time has to do for starting the server.
    const t = await hosted({ tools: tools({ timeout: address === stdio ? "10s" : "3s" }) }, [slow]);
    const run = await t.answer((await t.start("Go")).requests[0], "approve");
    expect([run.stall.cause, t.model.requests.length]).toEqual(["effect-unknown", 1]);
  });
});

test("a stdio server gets its own variables and none of the app's", async () => {
  vi.stubEnv("SLACK_BOT_TOKEN", "xoxb-sample");
  const model = scriptedModel([call("demo_get-env"), "Done."]);
  await helper({ tools: [mcpTools({ name: "demo", ...stdio, env: { MINE: "1" }, safe: ["get-env"] })] }).run("Go", {
    model,
  });
  const names = Object.keys(JSON.parse(toolMessages(model)[0]));
  expect(names.filter((name) => !["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"].includes(name))).toEqual([
    "MINE",
  ]);
});

test("no stdio server is left while a run waits, and a rejection starts none", async () => {
  const file = join(tempDir(), "pids");
  const record = preload(`import fs from "node:fs"; fs.appendFileSync(${JSON.stringify(file)}, process.pid + " ")`);
  const tools = [mcpTools({ name: "demo", ...stdio, args: [...record, ...stdio.args] })];
  const t = await hosted({ tools }, [call("demo_echo", { message: "hi" }), "Sorry."]);
  const [request] = (await t.start("Go")).requests;
  const started = readFileSync(file, "utf8");
  expect(() => process.kill(Number(started), 0)).toThrow("ESRCH");
  await t.answer(request, "reject");
  expect(readFileSync(file, "utf8")).toBe(started);
});

test("every HTTP session is ended", async () => {
  await helper({ tools: [mcpTools({ name: "demo", ...http })] }).run("Go", { model: scriptedModel(["Hi."]) });
  const ids = (pattern) => [...log.matchAll(pattern)].map(([, id]) => id).sort();
  // The server's log may be behind its answers.
  await vi.waitFor(() => {
    const begun = ids(/initialized with ID: (\S+)/g);
    expect(begun).not.toEqual([]);
    expect(ids(/termination request for session (\S+)/g)).toEqual(begun);
  }, 20_000);
});

test("a server that cannot be reached is named, without its words", async () => {
  const { url, seen } = await httpServer((_, response) => sendError(response, 401, { message: "bad token t0" }));
  const run = (address) => helper({ tools: [mcpTools({ name: "demo", ...address })] }).run("Go", quick());
  await expect(run({ command: join(tempDir(), "absent") })).rejects.toThrow('"demo" could not be reached (ENOENT)');
  await expect(run({ url, headers: { authorization: "Bearer t0" } })).rejects.toThrow(
    /^The MCP server "demo" could not be reached \(401\). Check the server and its url and headers.$/,
  );
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(["Bearer t0"]);
});
