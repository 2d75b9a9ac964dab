import { azureOpenAI, ollama, openAI } from "countersign";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { hasModel, modelFromEnv } from "../../src/agent/providers/from-env.js";
import { gate } from "../support/runtime.js";
import {
  delta,
  helper,
  httpServer,
  modelOn,
  quick,
  recording,
  sampleServer,
  sendError,
  sendEvents,
  watchFetchLimits,
} from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const request = { agent: "a", messages: [{ role: "user", content: "private prompt" }], tools: [], hostedTools: [] };
const ask = (model, signal = new AbortController().signal) => model.respond(request, { signal, onText() {} });
const failure = (model) =>
  ask(model).then(
    () => expect.unreachable(),
    (error) => error,
  );
const answering = () => httpServer((_, response) => sendEvents(response, [delta({ content: "Hi" }, "stop")]));

describe.each([true, false])("with stream: %s", (stream) => {
  async function setUp(options = {}) {
    const server = await sampleServer();
    const model = openAI({ baseUrl: server.baseUrl, apiKey: server.apiKey, stream });
    return { server, run: () => helper({ model, ...options }).run("Go", quick()) };
  }

  test("a tool loop speaks the strict protocol, and reports usage", async () => {
    const look = recording("look", { needsApproval: false });
    const { server, run } = await setUp({ tools: [look] });
    const twice = [1, 2].map((amount) => ({ name: "look", arguments: { amount } }));
    server.respondWith(({ messages }) => (messages.length === 2 ? { toolCalls: twice } : "Seen twice."));
    expect(await run()).toMatchObject({ text: "Seen twice.", usage: { outputTokens: 3 } });
    expect([look.ran, Boolean(server.requests[0].stream)]).toEqual([[{ amount: 1 }, { amount: 2 }], stream]);
  });

  test.each([
    [{ text: "Half", finishReason: "length" }, "model-cut-off", 1],
    [{ text: "Some", finishReason: "content_filter" }, "model-filtered", 1],
    [{ refusal: "No." }, "model-refused", 1],
    [{ text: " \n" }, "model-empty", 1],
    [{ text: "Half", finishReason: null }, "model-interrupted", 3],
  ])("%j is no result", async (reply, code, attempts) => {
    const { server, run } = await setUp();
    server.respondWith(() => reply);
    await expect(run()).rejects.toMatchObject({ code });
    expect(server.requests).toHaveLength(attempts);
  });
});

test.each([
  [z.object({ a: z.string().nullable() }), true],
  [z.object({ a: z.string().optional() }), false],
  [z.object({ a: z.record(z.string(), z.string()) }), false],
])("strict mode is used where the schema allows it (%#)", async (output, strict) => {
  const server = await sampleServer();
  await helper({ model: modelOn(server), output }).run("Go");
  expect(server.requests[0].response_format.json_schema.strict).toBe(strict);
});

test.each([0, undefined])("parallel calls that are all streamed with the index %s stay apart", async (index) => {
  const piece = (id, name, text) => delta({ tool_calls: [{ index, id, function: { name, arguments: text } }] });
  const pieces = [piece("a", "pay", '{"n":'), piece("a", "", "1}"), piece("b", "look", "{"), piece(undefined, "", "}")];
  const { url } = await httpServer((_, response) => sendEvents(response, [...pieces, delta({}, "tool_calls")]));
  expect((await ask(ollama({ baseUrl: url, model: "m" }))).toolCalls).toEqual([
    { id: "a", name: "pay", arguments: '{"n":1}' },
    { id: "b", name: "look", arguments: "{}" },
  ]);
});

test("a long answer that arrives at once is read whole, and other work gets turns meanwhile", async () => {
  const tokens = Array.from({ length: 3000 }, () => delta({ content: "é🎉" }));
  const bytes = Buffer.from(
    [...tokens, delta({}, "stop")].map((each) => `data: ${JSON.stringify(each)}\r\n\r\n`).join(""),
  );
  const midEmoji = bytes.indexOf("🎉") + 2;
  const body = ReadableStream.from([bytes.subarray(0, midEmoji), bytes.subarray(midEmoji)]);
  vi.stubGlobal("fetch", async () => new Response(body));
  onTestFinished(() => vi.unstubAllGlobals());
  let [inThisTurn, most] = [0, 0];
  function onText() {
    if (inThisTurn === 0) setImmediate(() => (inThisTurn = 0));
    most = Math.max(most, ++inThisTurn);
  }
  const model = ollama({ baseUrl: (await answering()).url, model: "m" });
  const reply = await model.respond(request, { signal: new AbortController().signal, onText });
  expect(reply).toMatchObject({ text: "é🎉".repeat(3000), finish: "complete" });
  expect(most).toBeLessThanOrEqual(500);
});

test("a timeout of more than five minutes is not cut short by Node's own", async () => {
  const [limits, { url }] = [watchFetchLimits(), await answering()];
  expect((await ask(openAI({ baseUrl: url, timeout: "20m" }))).text).toBe("Hi");
  expect(limits).toEqual([[0, 0]]);
});

test("text that was cut in the middle of an emoji is still sent", async () => {
  const server = await sampleServer();
  await helper({ model: modelOn(server) }).run("🙂 and 🙂".slice(0, -1), quick());
  expect(server.requests[0].messages.at(-1).content).toBe("🙂 and \uFFFD");
});

describe("a failed call", () => {
  test.each([
    [true, 400, { code: "model-bad-request", transient: false, untouched: false }],
    [true, 429, { code: "model-rate-limit", transient: true, untouched: false }],
    [false, 402, { code: "model-quota", transient: false, untouched: false }],
  ])("under the status 200 (stream: %s) is known by the %i in its body", async (stream, code, expected) => {
    const { url } = await httpServer((_, response) =>
      stream ? sendEvents(response, [{ error: { code } }]) : sendError(response, 200, { code }),
    );
    expect(await failure(openAI({ baseUrl: url, stream }))).toMatchObject(expected);
  });

  test("that is larger than a whole minute's allowance is not waited out", async () => {
    const server = await sampleServer();
    const message = "Request too large for gpt-4o in organization org-1 on tokens per min (TPM): Limit 30000";
    server.respondWith(() => ({ status: 429, code: "rate_limit_exceeded", message }));
    expect(await failure(modelOn(server))).toMatchObject({ code: "model-context", transient: false });
  });

  test.each([
    [{ status: 401 }, { code: "model-auth", transient: false, untouched: true }],
    [{ status: 404 }, { code: "model-not-found", transient: false }],
    [
      { status: 400, code: "context_length_exceeded" },
      { code: "model-context", transient: false },
    ],
    [
      { status: 400, code: "content_filter" },
      { code: "model-filtered", transient: false },
    ],
    [
      { status: 400, code: "sk-echoed-1" },
      { code: "model-bad-request", transient: false },
    ],
    [
      { status: 429, code: "insufficient_quota" },
      { code: "model-quota", transient: false },
    ],
    [
      { status: 429, headers: { "retry-after": "7" } },
      { code: "model-rate-limit", transient: true, retryAfterMs: 7000 },
    ],
    [{ status: 429, headers: { "retry-after-ms": "250", "retry-after": "1" } }, { retryAfterMs: 250 }],
    [{ status: 429, headers: { "retry-after": "99999999" } }, { retryAfterMs: 3_600_000 }],
    [{ status: 503 }, { code: "model-unavailable", transient: true, retryAfterMs: 0, untouched: false }],
  ])("%j is made once and explained without the server's words", async (reply, expected) => {
    const server = await sampleServer();
    server.respondWith(() => ({ ...reply, message: `sk-echoed-1 private prompt` }));
    const error = await failure(modelOn(server));
    expect(error).toMatchObject(expected);
    expect(`${error.message} ${error.cause}`).not.toMatch(/sk-|private/);
    expect(server.requests).toHaveLength(1);
  });

  test("on a dropped connection is transient", async () => {
    const { url } = await httpServer((_, response) => response.destroy());
    expect(await failure(modelFromEnv({ OPENAI_BASE_URL: url }))).toMatchObject({
      transient: true,
      message: expect.stringContaining("OPENAI_BASE_URL"),
    });
  });

  test("hits the deadline when a stream hangs after its headers", async () => {
    const { url } = await httpServer((_, response) => sendEvents(response, [delta({ content: "Hi" })], { end: false }));
    const error = await failure(modelFromEnv({ OPENAI_BASE_URL: url, MODEL_TIMEOUT: "200ms" }));
    expect(error).toMatchObject({ code: "model-timeout", transient: true });
  });

  test("that the caller aborts gives the caller's reason and hangs up", async () => {
    const control = new AbortController();
    const closed = gate();
    const { url } = await httpServer((_, response) => {
      response.on("close", closed.pass);
      control.abort(new Error("Cancelled"));
    });
    await expect(ask(openAI({ baseUrl: url }), control.signal)).rejects.toThrow("Cancelled");
    await closed.reached;
  });
});

describe("the environment", () => {
  test.each([
    [{}, false, /OPENAI_API_KEY/],
    [{ OPENAI_API_KEY: " ", OPENAI_MODEL: "m" }, false, /OPENAI_API_KEY/],
    [{ OPENAI_API_KEY: "a\nb" }, true, /OPENAI_API_KEY must be one word/],
    [{ OPENAI_BASE_URL: "localhost:1" }, true, /OPENAI_BASE_URL must be an http/],
    [{ OPENAI_API_KEY: "k", MODEL_TIMEOUT: "30" }, true, /MODEL_TIMEOUT/],
    [{ OPENAI_API_KEY: "k", MODEL_STREAM: "maybe" }, true, /MODEL_STREAM/],
    [{ AZURE_OPENAI_API_KEY: "k", OPENAI_API_KEY: "k" }, true, /AZURE_OPENAI_ENDPOINT/],
    [{ AZURE_OPENAI_ENDPOINT: "http://127.0.0.1" }, true, /AZURE_OPENAI_DEPLOYMENT/],
    [{ AZURE_OPENAI_ENDPOINT: "http://127.0.0.1", AZURE_OPENAI_DEPLOYMENT: "d" }, true, /npm install @azure\/identity/],
  ])("%j names what is wrong", (env, chosen, message) => {
    expect(hasModel(env)).toBe(chosen);
    expect(() => modelFromEnv(env)).toThrow(message);
  });

  test("is read when an agent with no model is first asked", async () => {
    const [server, unset] = [await sampleServer(), helper()];
    for (const name of ["AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_DEPLOYMENT", "OLLAMA_MODEL"])
      vi.stubEnv(name, "");
    vi.stubEnv("OPENAI_BASE_URL", server.baseUrl)
      .stubEnv("OPENAI_API_KEY", server.apiKey)
      .stubEnv("OPENAI_MODEL", "m1");
    await unset.run("Go");
    expect(server.requests[0].model).toBe("m1");
  });

  test("lends no key to an agent's own server", async () => {
    vi.stubEnv("OPENAI_API_KEY", "sk-mine").stubEnv("OPENAI_ORG_ID", "org-mine");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer mine\nX-Gateway-Key: mine");
    const { url, seen } = await answering();
    await ask(openAI({ baseUrl: url }));
    await ask(ollama({ baseUrl: url, model: "m" }));
    expect(JSON.stringify(seen)).not.toContain("mine");
    await ask(openAI({ baseUrl: url, apiKey: "own" }));
    await ask(modelFromEnv({ OPENAI_BASE_URL: url }));
    expect(seen.slice(2).map(({ headers }) => headers.authorization)).toEqual(["Bearer own", "Bearer mine"]);
  });
});

describe("providers", () => {
  test.each([
    ["", "/openai/v1/chat/completions"],
    ["/openai/v1/", "/openai/v1/chat/completions"],
    ["/openai/deployments/d/chat/completions?api-version=1", "/openai/v1/chat/completions"],
    ["/api/projects/p", "/api/projects/p/openai/v1/chat/completions"],
  ])("Azure and Foundry at %j", async (path, expected) => {
    const { url, seen } = await answering();
    await ask(
      modelFromEnv({ AZURE_OPENAI_ENDPOINT: url + path, AZURE_OPENAI_DEPLOYMENT: "d", AZURE_OPENAI_API_KEY: "k" }),
    );
    expect(seen).toMatchObject([{ url: expected, headers: { authorization: "Bearer k" }, body: { model: "d" } }]);
  });

  test("Entra is asked for a token before each call, and its failure is named", async () => {
    const { url, seen } = await answering();
    let issued = 0;
    const tokenProvider = async () => (++issued < 3 ? `token-${issued}` : Promise.reject(new Error("expired")));
    const model = azureOpenAI({ endpoint: url, deployment: "d", tokenProvider });
    await ask(model);
    await ask(model);
    expect(seen.map(({ headers }) => headers.authorization)).toEqual(["Bearer token-1", "Bearer token-2"]);
    expect(await failure(model)).toMatchObject({
      code: "model-auth",
      transient: false,
      message: expect.stringContaining("Entra"),
    });
  });

  test("Ollama gets the length limit under the name that it knows", async () => {
    const { url, seen } = await answering();
    await helper({ model: modelFromEnv({ OLLAMA_MODEL: "m", OLLAMA_BASE_URL: url }), maxOutputTokens: 9 }).run("Go");
    expect(seen).toMatchObject([{ url: "/v1/chat/completions", body: { model: "m", max_tokens: 9 } }]);
  });

  test("a quota error is known by its type too", async () => {
    const { url } = await httpServer((_, response) =>
      sendError(response, 429, { type: "insufficient_quota", code: 7 }),
    );
    expect(await failure(openAI({ baseUrl: url }))).toMatchObject({ code: "model-quota" });
  });
});
