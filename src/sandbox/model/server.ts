import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import express, { type NextFunction, type Request, type Response } from "express";
import { closeNow } from "../../http/server.js";
import { messageOf } from "../../workflow/errors.js";
import { describeIssues } from "../../workflow/values.js";
import { sampleAnswer } from "./answer.js";
import { type Answer, completionOf } from "./completion.js";
import { draftAnswer } from "./draft.js";
import { ChatRequest } from "./protocol.js";
import { refundAnswer } from "./refund.js";
import { researchAnswer } from "./research.js";
import { responseOf, SearchRequest } from "./responses.js";

interface Failure {
  status: number;
  code?: string;
  message?: string;
  headers?: Record<string, string>;
}

/** `undefined` leaves the answer to the sample. */
type SampleReply = string | Answer | Failure | undefined;
type Responder = (request: ChatRequest) => SampleReply | Promise<SampleReply>;

export interface SampleModel {
  readonly baseUrl: string;
  readonly apiKey: string;
  /** The latest valid requests, oldest first. */
  readonly requests: ChatRequest[];
  /** Scripts the replies from now on. A promise holds one back. */
  respondWith(responder: Responder): void;
  close(): Promise<void>;
}

const KEPT_REQUESTS = 1000;

/** A loopback server that speaks Chat Completions and web search, and answers from templates. It is not AI. */
export async function startSampleModel({ delayMs = 0 }: { delayMs?: number } = {}): Promise<SampleModel> {
  const apiKey = `sample-${randomUUID()}`;
  const requests: ChatRequest[] = [];
  let responder: Responder = () => undefined;

  async function complete({ body }: Request, response: Response): Promise<void> {
    const { data: request, error } = ChatRequest.safeParse(body);
    if (!request) return fail(response, { status: 400, message: describeIssues(error) });
    await answer(request, response, completionOf);
  }

  async function search({ body }: Request, response: Response, next: NextFunction): Promise<void> {
    const { data: request } = SearchRequest.safeParse(body);
    return request ? answer(request, response, responseOf) : next();
  }

  async function answer(request: ChatRequest, response: Response, encode: typeof completionOf): Promise<void> {
    if (requests.push(request) > KEPT_REQUESTS) requests.shift();
    if (delayMs > 0) await delay(delayMs, undefined, { ref: false });
    const reply =
      (await responder(request)) ??
      draftAnswer(request) ??
      refundAnswer(request) ??
      researchAnswer(request) ??
      sampleAnswer(request);
    if (typeof reply === "string") send(response, request, encode(request, { text: reply }));
    else if ("status" in reply) fail(response, reply);
    else send(response, request, encode(request, reply));
  }

  const server = express()
    .use((request, response, next) => {
      if (request.headers.authorization === `Bearer ${apiKey}`) next();
      else fail(response, { status: 401, code: "invalid_api_key", message: "Incorrect API key provided." });
    })
    .post("/v1/chat/completions", express.json({ limit: "20mb" }), complete)
    .post("/v1/responses", express.json({ limit: "20mb" }), search)
    .use((_request, response) =>
      fail(response, { status: 404, message: "The sample model has only Chat Completions and web search." }),
    )
    .use((error: { status?: number }, _request: Request, response: Response, _next: NextFunction) =>
      fail(response, { status: error.status ?? 500, message: messageOf(error) }),
    )
    .listen(0, "127.0.0.1");
  await once(server, "listening");

  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    apiKey,
    requests,
    respondWith(next) {
      responder = next;
    },
    close: () => closeNow(server),
  };
}

function send(response: Response, request: ChatRequest, { whole, chunks }: ReturnType<typeof completionOf>): void {
  if (!request.stream) return void response.json(whole);
  response.type("text/event-stream");
  for (const chunk of chunks) response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  response.end("data: [DONE]\n\n");
}

function fail(response: Response, { status, code, message = "The request failed.", headers = {} }: Failure): void {
  const type = status >= 500 ? "server_error" : "invalid_request_error";
  response
    .status(status)
    .set(headers)
    .json({ error: { message, type, param: null, code: code ?? null } });
}
