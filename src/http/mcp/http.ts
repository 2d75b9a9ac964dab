import { finished } from "node:stream/promises";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { Request, Response } from "express";
import type { Scope } from "../../store/tokens.js";
import { awaitReview, cancelReview, requestReview, submitVersion } from "../api/approvals.js";
import { readJson } from "../api/body.js";
import { requireScope } from "../api/caller.js";
import { type Call, traceRequest } from "../api/endpoint.js";
import { Problem, problemOf } from "../api/problem.js";
import { listWorkflows, readRun } from "../api/runs.js";
import { startedRun, startRun } from "../api/start.js";
import type { Operations } from "../operations.js";
import { mcpServer } from "./tools.js";

/** Streamable HTTP with no sessions: each request brings its token, and a restart loses nothing. */
export async function serveMcp(call: Call, request: Request, response: Response): Promise<void> {
  if (request.method !== "POST") {
    response.set("allow", "POST");
    throw new Problem(405, "no-sessions", "This MCP server keeps no sessions, and takes only POST.");
  }
  const message = await readJson(request);
  // One small batch could ask for thousands of long answers, all to be held at once.
  if (Array.isArray(message)) throw new Problem(400, "no-batches", "Send one JSON-RPC message per request.");
  const server = mcpServer(operationsOf(call), call.api.version);
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.once("close", () => server.close());
  await server.connect(transport);
  const meta = Object(Object(message).params)._meta;
  // If the client hangs up first, as at its own timeout, the SDK's promise never settles.
  const handle = (): Promise<void> =>
    Promise.race([transport.handleRequest(request, response, message), finished(response).catch(() => {})]);
  await traceRequest(request, "/mcp", handle, meta);
}

function operationsOf(call: Call): Operations {
  async function within<T>(scope: Scope, work: () => T | Promise<T>): Promise<T> {
    try {
      requireScope(call.caller, scope);
      call.signal.throwIfAborted();
      return await work();
    } catch (error) {
      const { status, code, detail } = problemOf(error, call.api.engine.log);
      throw new Problem(status, code, detail);
    }
  }
  return {
    requestReview: (review, key) => within("reviews", () => requestReview(call, review, key)),
    awaitReview: (id, seconds) => within("reviews", () => awaitReview(call, id, seconds)),
    submitVersion: (id, version, text) => within("reviews", () => submitVersion(call, id, version, text)),
    cancelReview: (id) => within("reviews", () => cancelReview(call, id)),
    startRun: (run, key) => within("runs", async () => startedRun(call, await startRun(call, run, key))),
    getRun: (id) => within("runs", () => readRun(call, id)),
    listWorkflows: () => within("runs", () => listWorkflows(call)),
  };
}
