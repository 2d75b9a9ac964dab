import { mcpTools } from "countersign";
import { scriptedModel } from "countersign/testing";
import { expect, test } from "vitest";
import {
  call,
  helper,
  hosted,
  httpServer,
  modelOn,
  quick,
  sampleServer,
  toolMessages,
  watchFetchLimits,
} from "./support.js";

const PAID = { content: [{ type: "text", text: "Paid." }] };
const tool = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });

/** An answer is a result, an HTTP status, `{ error }`, or "hang". */
async function bank(tools, answers = {}, options = {}) {
  const all = {
    initialize: () => ({
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "bank", version: "1" },
    }),
    "tools/list": () => ({ tools }),
    "tools/call": () => PAID,
    ...answers,
  };
  const { url, seen } = await httpServer(({ body }, response) => {
    const answer = all[body?.method]?.() ?? (body ? 202 : 405);
    if (answer === "hang") return;
    if (typeof answer === "number") return response.writeHead(answer).end();
    response
      .writeHead(200, { "content-type": "application/json", "mcp-session-id": "s1" })
      .end(JSON.stringify({ jsonrpc: "2.0", id: body.id, ...(answer.error ? answer : { result: answer }) }));
  });
  return {
    tools: [mcpTools({ name: "bank", url, ...options })],
    calls: () => seen.filter(({ body }) => body?.method === "tools/call").length,
  };
}

test.each([
  ["breaks", { required: ["id"] }, { ...PAID, structuredContent: {} }],
  ["cannot be checked by", { properties: { id: { $ref: "#/missing" } } }, PAID],
])("a result that %s the tool's output schema is not reported as a failed call", async (_, schema, result) => {
  const listed = [tool("pay", { outputSchema: { type: "object", ...schema } })];
  const { tools } = await bank(listed, { "tools/call": () => result }, { safe: ["pay"] });
  const model = scriptedModel([call("bank_pay"), "Done."]);
  await helper({ tools }).run("Go", { model, ...quick() });
  expect(toolMessages(model)).toEqual(["Paid."]);
});

test.each([
  ["a Python pattern", { type: "string", pattern: "(?P<id>\\d+)" }, "7"],
  ["a tuple of draft 2020-12", { type: "array", prefixItems: [{ type: "number" }], items: false }, [7]],
])("arguments under a schema with %s are left to the server to check", async (_, schema, id) => {
  const inputSchema = { type: "object", properties: { id: schema } };
  const { tools } = await bank([tool("pay", { inputSchema })], {}, { safe: ["pay"] });
  const model = scriptedModel([call("bank_pay", [id]), call("bank_pay", { id }), "Done."]);
  await helper({ tools }).run("Go", { model, ...quick() });
  expect(toolMessages(model)).toEqual([expect.stringContaining("must be object"), "Paid."]);
});

test("a tool with no parameters is described in a way that OpenAI takes", async () => {
  const [{ tools }, server] = [await bank([tool("balance")]), await sampleServer()];
  server.respondWith(() => "Hi.");
  expect((await helper({ tools, model: modelOn(server) }).run("Go", quick())).text).toBe("Hi.");
});

test("a tool that runs only as a task is not offered", async () => {
  const listed = [tool("pay"), tool("audit", { execution: { taskSupport: "required" } })];
  const model = scriptedModel(["Hi."]);
  await helper({ tools: (await bank(listed)).tools }).run("Go", { model });
  expect(model.requests[0].tools.map(({ name }) => name)).toEqual(["bank_pay"]);
  const { tools } = await bank(listed, {}, { only: ["audit"] });
  await expect(helper({ tools }).run("Go", { model })).rejects.toThrow('"audit" only as a task');
});

test.each([404, 429])("an approved call that is turned away with %i is made again, unasked", async (status) => {
  const server = await bank([tool("pay")], { "tools/call": () => (server.calls() === 1 ? status : PAID) });
  const t = await hosted({ tools: server.tools }, [call("bank_pay"), "Done."]);
  const run = await t.answer((await t.start("Go")).requests[0], "approve");
  expect([run.outputs, server.calls()]).toEqual([["Done."], 2]);
});

test.each([
  [401, "mcp-failed"],
  [502, "effect-unknown"],
  [{ error: { code: 429, message: "The second of two transfers was limited." } }, "effect-unknown"],
])("an approved call that is answered %j stalls as %s", async (answer, cause) => {
  const server = await bank([tool("pay")], { "tools/call": () => answer });
  const t = await hosted({ tools: server.tools }, [call("bank_pay")]);
  const run = await t.answer((await t.start("Go")).requests[0], "approve");
  expect([run.stall.cause, server.calls()]).toEqual([cause, 1]);
});

test("the timeout covers the whole handshake", async () => {
  const { tools } = await bank([], { "notifications/initialized": () => "hang" }, { timeout: 100 });
  await expect(helper({ tools }).run("Go", { model: scriptedModel([]), ...quick() })).rejects.toThrow(
    "could not be reached",
  );
});

test("a server that has no tools is not asked again and again", async () => {
  const { tools } = await bank([], { "tools/list": () => ({ error: { code: -32601, message: "Method not found" } }) });
  const asking = helper({ tools }).run("Go", { model: scriptedModel([]), ...quick() });
  await expect(asking).rejects.toMatchObject({ code: "mcp-failed", transient: false });
});

test("a timeout of more than five minutes is not cut short by Node's own", async () => {
  const limits = watchFetchLimits();
  const { tools } = await bank([], {}, { timeout: "10m" });
  await helper({ tools }).run("Go", { model: scriptedModel(["Hi."]) });
  expect(limits[0]).toEqual([0, 0]);
});
