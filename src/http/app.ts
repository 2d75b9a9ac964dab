import type { RequestListener } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import express, { type ErrorRequestHandler } from "express";
import { Runtime } from "../runtime/runtime.js";
import { findToken } from "../store/tokens.js";
import type { Api, ApiOptions } from "./api/api.js";
import { authenticate, requireScope } from "./api/caller.js";
import { callOf, routerOf } from "./api/endpoint.js";
import { Holds } from "./api/holds.js";
import { openApiDocument } from "./api/openapi.js";
import { Problem, problemOf, sendProblem, stopping, TooManyRequests } from "./api/problem.js";
import { REVIEW_ENDPOINTS } from "./api/reviews.js";
import { RUN_ENDPOINTS } from "./api/runs.js";
import { webhookSender } from "./api/webhooks.js";
import { consoleRouter } from "./console/index.js";
import type { Revocation } from "./tokens.js";

const BASE = "/api/v1";
export const ENDPOINTS = [...REVIEW_ENDPOINTS, ...RUN_ENDPOINTS];

/** All that is served behind a token. Call it before the outbox opens, since some of its mail is handled here. */
export function apiApp(options: ApiOptions): RequestListener {
  const { engine, closing } = options;
  const api: Api = { ...options, runtime: new Runtime(engine), holds: new Holds(closing) };
  engine.outbox.divert("webhook", webhookSender(api));
  engine.outbox.divert("revocation", async ({ payload }) => {
    const { hash } = payload as Revocation;
    api.holds.revoke(hash);
    await engine.db.commit(engine.replicas.announce("revocation", hash));
  });
  engine.replicas.listen<string>("revocation", (hash) => {
    if (hash) api.holds.revoke(hash);
    // If the database is gone again, there will be another reconnection.
    else endRevokedHolds(api).catch(() => {});
  });

  const explain: ErrorRequestHandler = (error, _request, response, _next) => {
    if (error instanceof TooManyRequests) response.set("retry-after", String(error.retryAfterSeconds));
    if (!response.closed) sendProblem(response, problemOf(engine.isClosed ? stopping() : error, engine.log));
  };
  let mcp: ReturnType<typeof loadMcp> | undefined;
  return express()
    .disable("x-powered-by")
    .use((_request, response, next) => {
      response.set({ "cache-control": "no-store", "x-content-type-options": "nosniff" });
      next(closing.aborted ? stopping() : undefined);
    })
    .get(`${BASE}/openapi.json`, (_request, response) => response.json(openApiDocument(ENDPOINTS, BASE, api.version)))
    .use(BASE, routerOf(api, ENDPOINTS))
    .use("/console", consoleRouter(api))
    .get("/metrics", async (request, response) => {
      requireScope(await authenticate(engine.db, request), "metrics");
      if (!api.scrape) throw new Problem(404, "no-metrics", "Set OTEL_METRICS_EXPORTER=prometheus and restart.");
      api.scrape(request, response);
    })
    .all("/mcp", async (request, response) => {
      const call = await callOf(api, request, response);
      mcp ??= loadMcp();
      await (await mcp).serveMcp(call, request, response);
    })
    .use(({ method }) => {
      throw new Problem(404, "no-such-route", `Nothing here takes a ${method}. /api/v1/openapi.json lists the routes.`);
    })
    .use(explain);
}

async function endRevokedHolds({ engine, holds }: Api): Promise<void> {
  for (const hash of holds.holders) if (!(await findToken(engine.db, hash))) holds.revoke(hash);
}

/** In stages, since loading all of the SDK at once would keep Slack's requests waiting. */
async function loadMcp(): Promise<typeof import("./mcp/http.js")> {
  await import("@modelcontextprotocol/sdk/types.js");
  await nextTurn();
  await import("./mcp/tools.js");
  await nextTurn();
  return import("./mcp/http.js");
}
