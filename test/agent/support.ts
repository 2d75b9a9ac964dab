import { json } from "node:stream/consumers";
import { agent, executor, openAI, tool, workflow } from "countersign";
import { fakeClock, scriptedModel } from "countersign/testing";
import { getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { startSampleModel } from "../../src/sandbox/model/index.js";
import { listening } from "../support/listening.js";
import { testRuntime } from "../support/runtime.js";

export const call = (name, args = {}) => ({ toolCalls: [{ name, arguments: args }] });
export const calls = (...list) => ({ toolCalls: list.map(([name, args]) => ({ name, arguments: args })) });
export const helper = (options = {}) => agent({ name: "helper", instructions: "Help.", ...options });
export const quick = () => ({ clock: fakeClock() });

/** What the model has been told about tool calls, as of its latest request. */
export const toolMessages = (model) =>
  model.requests
    .at(-1)
    .messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);

/** A tool that records the arguments it ran with. */
export function recording(name, options = {}) {
  const ran = [];
  const { run = () => `${name} done`, ...rest } = options;
  const made = tool({
    name,
    description: `The ${name} tool.`,
    input: z.object({ amount: z.number() }),
    needsApproval: true,
    ...rest,
    run(args, ctx) {
      ran.push(args);
      return run(args, ctx);
    },
  });
  return Object.assign(made, { ran });
}

export const flowOf = (start, options = {}) => workflow({ name: "flow", start, ...options }).build();
export const stepFlow = (run) => flowOf(executor({ id: "step", input: z.any(), run }));

/** An agent as the only node of a workflow, on a real database, with a scripted model. */
export async function hosted(options, script) {
  const model = scriptedModel(script);
  return Object.assign(await testRuntime([flowOf(helper(options))], { model }), { model });
}

export async function sampleServer(options) {
  const server = await startSampleModel(options);
  onTestFinished(() => server.close());
  return server;
}

export const modelOn = ({ baseUrl, apiKey }) => openAI({ baseUrl, apiKey });

/** A loopback server that records requests and answers as `handle` says. */
export async function httpServer(handle) {
  const seen = [];
  const url = await listening(async (request, response) => {
    const entry = { url: request.url, headers: request.headers, body: await json(request).catch(() => undefined) };
    await handle(entry, response, seen.push(entry));
  });
  return { url, seen };
}

/** How long each request from now on may wait for its headers, and between pieces of its body. 0 is for ever. */
export function watchFetchLimits() {
  const limits = [];
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(
    usual.compose((dispatch) => (options, handler) => {
      limits.push([options.headersTimeout, options.bodyTimeout]);
      return dispatch(options, handler);
    }),
  );
  onTestFinished(() => setGlobalDispatcher(usual));
  return limits;
}

export function sendEvents(response, events, { end = true } = {}) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`);
  if (end) response.end();
}

export function sendError(response, status, error = {}) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
}

export const delta = (piece, reason = null) => ({ choices: [{ index: 0, delta: piece, finish_reason: reason }] });
