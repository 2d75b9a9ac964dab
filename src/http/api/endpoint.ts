import type { ServerResponse } from "node:http";
import { SpanKind } from "@opentelemetry/api";
import { type Request, type Response, Router } from "express";
import { z } from "zod";
import type { Scope } from "../../store/tokens.js";
import { forCaller } from "../../telemetry/context.js";
import { traced } from "../../telemetry/spans.js";
import { describeIssues } from "../../workflow/values.js";
import type { Api } from "./api.js";
import { readJson } from "./body.js";
import { authenticate, type Caller, requireScope } from "./caller.js";
import { Problem } from "./problem.js";

/** Who is calling, on what. */
export interface Call {
  api: Api;
  caller: Caller;
  /** Aborts when the client goes away, the server stops or the token is revoked. */
  signal: AbortSignal;
}

type Shape = z.ZodObject;

/** A route, declared once for the router and for the OpenAPI document. */
export interface Endpoint<
  Params extends Shape = Shape,
  Query extends Shape = Shape,
  Headers extends Shape = Shape,
  Body extends z.ZodType = z.ZodType,
  Result extends z.ZodType = z.ZodType,
> {
  name: string;
  summary: string;
  method: "get" | "post" | "put";
  /** As Express writes it: `/runs/:id`. */
  path: string;
  scope: Scope;
  params?: Params;
  query?: Query;
  /** By their names in lower case. */
  headers?: Headers;
  body?: Body;
  /** Default: 200. */
  status?: number;
  /** The JSON that `handle` returns. Without it, `handle` writes server-sent events to `response` itself. */
  result?: Result;
  handle(
    call: Call & {
      params: z.output<Params>;
      query: z.output<Query>;
      headers: z.output<Headers>;
      body: z.output<Body>;
      response: ServerResponse;
    },
  ): Promise<z.input<Result>>;
}

/** Types an endpoint's handler from its schemas. */
export function endpoint<
  Params extends Shape,
  Query extends Shape,
  Headers extends Shape,
  Body extends z.ZodType,
  Result extends z.ZodType,
>(definition: Endpoint<Params, Query, Headers, Body, Result>): Endpoint {
  return definition as Endpoint;
}

export const ById = z.object({ id: z.string() });

/** What was meant for the body, such as a policy, must not be passed over. */
const NO_QUERY = z.strictObject({});

export function routerOf(api: Api, endpoints: readonly Endpoint[]): Router {
  const router = Router();
  for (const each of endpoints)
    router[each.method](each.path, (request, response) => answer(api, each, request, response));
  return router;
}

export async function callOf(api: Api, request: Request, response: Response): Promise<Call> {
  const caller = await authenticate(api.engine.db, request);
  return { api, caller, signal: api.holds.signalFor(caller, response) };
}

/** The token comes first, so nothing that a stranger sends is read. */
async function answer(api: Api, route: Endpoint, request: Request, response: Response): Promise<void> {
  const call = await callOf(api, request, response);
  requireScope(call.caller, route.scope);
  const params = checked("path", route.params, request.params);
  const query = checked("query", route.query ?? (route.method === "get" ? undefined : NO_QUERY), request.query);
  const headers = checked("header", route.headers, request.headers);
  const body = route.body && checked("body", route.body, await readJson(request));
  call.signal.throwIfAborted();
  const result = await traceRequest(request, route.path, () =>
    route.handle({ ...call, params, query, headers, body, response }),
  );
  if (!route.result) return;
  response.writeHead(route.status ?? 200, { "content-type": "application/json" }).end(`${JSON.stringify(result)}\n`);
}

/** Continues the caller's trace. An MCP message can name it in `meta`, in place of a header. */
export function traceRequest<T>(
  { method, baseUrl, headers }: Request,
  path: string,
  work: () => Promise<T>,
  meta?: object,
): Promise<T> {
  const attributes = { "http.request.method": method, "http.route": baseUrl + path };
  const isExcused = (error: unknown): boolean => error instanceof Problem && error.status < 500;
  return forCaller({ ...headers, ...meta }, () =>
    traced(`${method} ${baseUrl}${path}`, { kind: SpanKind.SERVER, attributes, isExcused }, work),
  );
}

function checked<T>(part: string, schema: z.ZodType<T> | undefined, value: unknown): T {
  if (!schema) return {} as T;
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new Problem(400, "invalid", `The ${part} is not valid: ${describeIssues(error).slice(0, 1000)}`);
}
