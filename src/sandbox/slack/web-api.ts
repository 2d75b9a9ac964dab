import express, { type Request, type Response, Router } from "express";
import type { Changes } from "./changes.js";
import { ApiError } from "./errors.js";
import type { Args, Fault, Faults } from "./faults.js";
import { scopesOf } from "./manifest.js";
import { readableFile, receiveUpload } from "./methods/files.js";
import { methods } from "./methods/index.js";
import type { RateLimiter } from "./rate-limits.js";
import { respond } from "./responses.js";
import type { World } from "./world.js";

type Result = { ok: boolean; error?: string } & Record<string, unknown>;

export interface Call {
  /** A Web API method, `response_url`, `upload_url` or `download_url`. */
  method: string;
  args: Args;
  /** The clock's time when it arrived. */
  at: number;
  /** What Slack made of it, even if a fault kept that from the caller. Absent until then. */
  result?: Result;
}

interface WebApiOptions {
  world: World;
  tokens: { bot: string; app: string };
  limiter?: RateLimiter;
  faults: Faults;
  calls: Call[];
  changes: Changes;
}

/** In a form every value is a string; these are the arguments that hold JSON. */
const JSON_ARGUMENT =
  /^(blocks|view|files|length|metadata|limit|inclusive|link_names|mrkdwn|reply_broadcast|(unfurl|include|exclude)_\w+)$/;

const SIGN_IN_PAGE = "<!DOCTYPE html><title>Slack</title><h1>Sign in to your workspace</h1>";

export function webApi({ world, tokens, limiter, faults, calls, changes }: WebApiOptions): Router {
  function callMethod(name: string, token: unknown, args: Args): Args {
    const method = methods.get(name);
    if (!method) throw new ApiError("unknown_method");
    if (!token) throw new ApiError("not_authed");
    if (token !== tokens.bot && token !== tokens.app) throw new ApiError("invalid_auth");
    if ((token === tokens.app) !== (name === "apps.connections.open")) throw new ApiError("not_allowed_token_type");
    const wait = limiter?.(name, method.tier, String(args.channel));
    if (wait) throw new ApiError("ratelimited", { retry_after: wait });
    return method.run(world, args);
  }

  async function serve(
    method: string,
    args: Args,
    response: Response,
    work: () => Args,
    answer = (result: Result): unknown =>
      response.status(method.endsWith("_url") ? urlStatus(result) : 200).json(result),
  ): Promise<void> {
    const call: Call = { method, args, at: world.clock.now() };
    const fault = faults.strike(method, args);
    calls.push(call);
    changes.notify();
    if (fault?.hold === "before") await fault.released;
    const failure = fault && failureOf(fault);
    call.result = failure && !fault.written ? failure : resultOf(work);
    changes.notify();
    if (fault?.hold === "after") await fault.released;

    const result = failure ?? call.result;
    if (fault?.drop) response.destroy();
    else if (fault?.status) response.sendStatus(fault.status);
    else if (result.retry_after !== undefined) {
      response.status(429).set("retry-after", String(result.retry_after)).json(result);
    } else answer(result);
  }

  return Router()
    .post("/upload/:id", express.raw({ type: () => true, limit: "100mb" }), ({ params, body }, response) =>
      serve("upload_url", params, response, () => {
        receiveUpload(world, params.id, body ?? Buffer.alloc(0));
        return {};
      }),
    )
    .get("/files/:id", ({ params, headers }, response) => {
      const find = (): Args => {
        if (headers.authorization !== `Bearer ${tokens.bot}`) throw new ApiError("not_authed");
        return { mimetype: readableFile(world, params.id).mimetype };
      };
      // Slack answers those whom it does not let in with its sign-in page, and no error status.
      return serve("download_url", params, response, find, ({ ok, mimetype }) =>
        ok ? response.type(String(mimetype)).send(world.files.bytesOf(params.id)) : response.send(SIGN_IN_PAGE),
      );
    })
    .use(express.urlencoded({ limit: "5mb" }), express.json({ limit: "5mb" }))
    .post("/api/:method", (request, response) => {
      const { method } = request.params;
      const { token = request.headers.authorization?.replace(/^Bearer /, ""), ...args } = argsOf(request);
      response.set("x-oauth-scopes", scopesOf(world.manifest).join(","));
      return serve(method, args, response, () => callMethod(method, token, args));
    })
    .post("/respond/:ticket", (request, response) => {
      const args = argsOf(request);
      return serve("response_url", args, response, () => {
        respond(world, world.responseUrls.redeem(request.params.ticket), args);
        return {};
      });
    });
}

function argsOf(request: Request): Args {
  const entries = Object.entries(request.body ?? {});
  return Object.fromEntries(entries.map(([name, value]) => [name, JSON_ARGUMENT.test(name) ? decode(value) : value]));
}

/** What is not JSON is left as it is, for the method's own check to refuse. */
function decode(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function resultOf(work: () => Args): Result {
  try {
    return { ok: true, ...work() };
  } catch (error) {
    if (error instanceof ApiError) return { ok: false, error: error.code, ...error.details };
    throw error;
  }
}

function failureOf({ error, status, retryAfter, drop }: Fault): Result | undefined {
  if (retryAfter !== undefined) return { ok: false, error: "ratelimited", retry_after: retryAfter };
  if (status) return { ok: false, error: `http_${status}` };
  if (drop === "before") return { ok: false, error: "connection_dropped" };
  return error ? { ok: false, error } : undefined;
}

function urlStatus({ error }: Result): number {
  if (!error) return 200;
  return error.endsWith("_url") ? 404 : 400;
}
