import ms from "ms";
import type { OpenAI } from "openai";
import { CountersignError, StepError } from "../../workflow/errors.js";
import type { Model, ModelCall, ModelReply, ModelRequest } from "../model.js";
import { chat } from "./chat.js";
import type { Endpoint } from "./endpoint.js";
import { failureOf } from "./failures.js";

export function modelAt(endpoint: Endpoint): Model {
  return { name: endpoint.model, respond: (request, call) => respond(endpoint, request, call) };
}

async function respond(endpoint: Endpoint, request: ModelRequest, call: ModelCall): Promise<ModelReply> {
  const client = await connect(endpoint);
  // The client's own timeout stops at the headers; this one covers the whole answer.
  const deadline = AbortSignal.timeout(endpoint.timeoutMs);
  const signal = AbortSignal.any([call.signal, deadline]);
  try {
    const reply = await chat(client, endpoint, request, { ...call, signal });
    if (reply.finish === "interrupted") signal.throwIfAborted();
    return reply;
  } catch (error) {
    call.signal.throwIfAborted();
    if (deadline.aborted) {
      const limit = ms(endpoint.timeoutMs, { long: true });
      const message = `The model did not finish within ${limit}. Retry, or raise MODEL_TIMEOUT.`;
      throw new StepError("model-timeout", message, { transient: true });
    }
    throw error instanceof CountersignError ? error : failureOf(error as Error, endpoint);
  }
}

async function connect({ baseUrl, apiKey, timeoutMs }: Endpoint): Promise<OpenAI> {
  const { OpenAI } = await import("openai");
  return new OpenAI({
    baseURL: baseUrl,
    apiKey,
    // Retries are the runtime's, which stores them.
    maxRetries: 0,
    timeout: timeoutMs + 1000,
    // By default the client prints answers that it cannot parse.
    logLevel: process.env.OPENAI_LOG ? undefined : "off",
  });
}
