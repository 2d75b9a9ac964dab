import { LLMock } from "@copilotkit/aimock";
import { azureOpenAI, openAI, webSearch } from "countersign";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { z } from "zod";
import { flowOf, helper, quick, recording } from "../agent/support.js";
import { testRuntime } from "../support/runtime.js";

const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 5 });
beforeAll(() => mock.start());
afterAll(() => mock.stop());
beforeEach(() => void mock.reset());

describe.each([
  { api: "chat/completions", hosted: [], stream: true },
  { api: "chat/completions", hosted: [], stream: false },
  { api: "responses", hosted: [webSearch()], stream: true },
  { api: "responses", hosted: [webSearch()], stream: false },
])("$api, stream: $stream", ({ api, hosted, stream }) => {
  const make = ({ tools = [], ...options } = {}) =>
    helper({ model: openAI({ baseUrl: `${mock.url}/v1`, stream }), tools: [...hosted, ...tools], ...options });

  test("text arrives in pieces that add up to the result", async () => {
    mock.onMessage("hello", { content: "Hello there, how can I help?" });
    const events = [];
    for await (const event of make().stream("hello")) events.push(event);
    const { result } = events.pop();
    expect([result.text, events.map(({ text }) => text).join("")]).toEqual(
      Array(2).fill("Hello there, how can I help?"),
    );
    expect([events.length > 1, mock.getLastRequest().path]).toEqual([stream, `/v1/${api}`]);
  });

  test("parallel tool calls wait for approval across a restart", async () => {
    mock.onToolResult("call_b", { content: "Both handled." });
    mock.onMessage("refund", {
      toolCalls: [
        { id: "call_a", name: "look", arguments: '{"amount":12345}' },
        { id: "call_b", name: "refund", arguments: '{"amount":67890}' },
      ],
    });
    const [look, refund] = [recording("look", { needsApproval: false }), recording("refund")];
    const t = await testRuntime([flowOf(make({ tools: [look, refund] }))]);
    const [request] = (await t.start("refund")).requests;
    await t.restart();

    expect((await t.answer(request, "approve")).outputs).toEqual(["Both handled."]);
    expect([look.ran, refund.ran, mock.getRequests().length]).toEqual([[{ amount: 12345 }], [{ amount: 67890 }], 2]);
  });

  test("structured output is repaired", async () => {
    mock.onMessage("not valid", { content: '{"score":7}' });
    mock.onMessage("rate", { content: '{"score":"high"}' });
    expect((await make({ output: z.object({ score: z.number() }) }).run("rate")).value).toEqual({ score: 7 });
  });

  test("a cut-off answer is refused", async () => {
    mock.onMessage("long", { content: "The first ha", finishReason: "length" });
    await expect(make().run("long")).rejects.toMatchObject({ code: "model-cut-off" });
  });

  test.each([429, 500])("HTTP %i is retried once, by the runtime", async (status) => {
    mock.onMessage("hello", { content: "Hi." });
    mock.nextRequestError(status);
    const t = await testRuntime([flowOf(make())]);
    expect([(await t.start("hello")).outputs, mock.getRequests().length]).toEqual([["Hi."], 2]);
  });

  test.each([
    [429, "insufficient_quota", "model-quota"],
    [401, "invalid_api_key", "model-auth"],
  ])("HTTP %i with %s stalls at once", async (status, code, cause) => {
    mock.nextRequestError(status, { code });
    const t = await testRuntime([flowOf(make())]);
    expect([(await t.start("hello")).stall.cause, mock.getRequests().length]).toEqual([cause, 1]);
  });

  if (!stream) return;
  test("a stream that is dropped midway is no result", async () => {
    mock.onMessage("hello", { content: "Hello there, how can I help?" }, { truncateAfterChunks: 3, latency: 1 });
    await expect(make().run("hello", quick())).rejects.toMatchObject({ transient: true });
  });
});

test("Azure's v1 address works with a token", async () => {
  mock.onMessage("hello", { content: "Hi." });
  const model = azureOpenAI({ endpoint: mock.url, deployment: "mine", tokenProvider: async () => "token" });
  expect((await helper({ model }).run("hello")).text).toBe("Hi.");
});
