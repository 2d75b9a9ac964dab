import ms from "ms";
import type { ClientOptions, OpenAI } from "openai";
import { CountersignError, StepError } from "../../workflow/errors.js";
import { unlessAborted, withOwnSignal } from "../abort.js";
import type { Model, ModelCall, ModelReply, ModelRequest } from "../model.js";
import { fetchLasting } from "../patient-fetch.js";
import { chat } from "./chat.js";
import type { Endpoint } from "./endpoint.js";
import { failureOf, lacksHostedTools } from "./failures.js";
import { responses } from "./responses.js";

const CONVENTIONAL_NAMES: Record<Endpoint["provider"], string> = {
  OpenAI: "openai",
  "Azure OpenAI": "azure.ai.openai",
  Ollama: "ollama",
  compatible: "openai",
};

/** Settings are read at first use, so a workflow file loads before its provider is set up. */
export function modelAt(describe: () => Endpoint): Model {
  let known: Endpoint | undefined;
  const endpoint = (): Endpoint => {
    known ??= describe();
    return known;
  };
  return {
    describe: () => ({ provider: CONVENTIONAL_NAMES[endpoint().provider], name: endpoint().model }),
    respond: async (request, call) => respond(endpoint(), request, call),
  };
}

async function respond(endpoint: Endpoint, request: ModelRequest, call: ModelCall): Promise<ModelReply> {
  const hosted = request.hostedTools.length > 0;
  if (hosted && endpoint.provider === "Ollama") throw lacksHostedTools(request);
  // The client's own timeout stops at the headers; this one covers the whole answer.
  const deadline = AbortSignal.timeout(endpoint.timeoutMs);
  try {
    return await withOwnSignal([call.signal, deadline], async (signal) => {
      const client = await unlessAborted(connect(endpoint), signal);
      const reply = await (hosted ? responses : chat)(client, endpoint, wellFormed(request), { ...call, signal });
      if (reply.finish === "interrupted") signal.throwIfAborted();
      return reply;
    });
  } catch (error) {
    call.signal.throwIfAborted();
    if (deadline.aborted) {
      const limit = ms(endpoint.timeoutMs, { long: true });
      const message = `The model did not finish within ${limit}. Retry, or raise MODEL_TIMEOUT.`;
      throw new StepError("model-timeout", message, { transient: true });
    }
    throw error instanceof CountersignError ? error : failureOf(error as Error, endpoint, request);
  }
}

/** Half a surrogate pair, as where a text was cut, makes servers refuse the request as invalid JSON, every time. */
function wellFormed(request: ModelRequest): ModelRequest {
  const messages = request.messages.map((message) => ({
    ...message,
    content: message.content.replace(/\p{Surrogate}/gu, "\uFFFD"),
  }));
  return { ...request, messages };
}

/** A client is some hundred objects, so it is kept for as long as its key holds. */
const clients = new WeakMap<Endpoint, OpenAI>();

async function connect(endpoint: Endpoint): Promise<OpenAI> {
  const { apiKey, settings } = endpoint;
  const key = typeof apiKey === "string" ? apiKey : await signIn(apiKey, settings.key);
  const kept = clients.get(endpoint);
  if (kept?.apiKey === key) return kept;
  const client = await newClient(endpoint, key);
  clients.set(endpoint, client);
  return client;
}

async function newClient({ provider, baseUrl, timeoutMs }: Endpoint, apiKey: string): Promise<OpenAI> {
  const { OpenAI } = await import("openai");
  /** The client would send OPENAI_CUSTOM_HEADERS to anyone, over the server's own key, and has no option against it. */
  class Foreign extends OpenAI {
    constructor(options: ClientOptions) {
      super(options);
      this._options.defaultHeaders = undefined;
    }
  }
  return new (provider === "OpenAI" ? OpenAI : Foreign)({
    baseURL: baseUrl,
    apiKey,
    // The client would send OPENAI_ORG_ID and OPENAI_PROJECT_ID to anyone.
    ...(provider === "OpenAI" ? {} : { organization: null, project: null }),
    // Retries are the runtime's, which stores them.
    maxRetries: 0,
    timeout: timeoutMs + 1000,
    fetch: await fetchLasting(timeoutMs),
    // By default the client prints answers that it cannot parse.
    logLevel: process.env.OPENAI_LOG ? undefined : "off",
  });
}

async function signIn(token: () => Promise<string>, setting: string): Promise<string> {
  try {
    return await token();
  } catch (cause) {
    const message = `Signing in to the model's provider failed. Check ${setting}.`;
    throw new StepError("model-auth", message, { cause, untouched: true });
  }
}
