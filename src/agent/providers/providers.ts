import { z } from "zod";
import { type Duration, milliseconds } from "../../workflow/duration.js";
import { CountersignError } from "../../workflow/errors.js";
import type { Model } from "../model.js";
import { modelAt } from "./client.js";
import type { Endpoint } from "./endpoint.js";

type Env = Readonly<Record<string, string | undefined>>;

interface CallOptions {
  /** For one whole answer. Default: `MODEL_TIMEOUT`, or 3 minutes. */
  timeout?: Duration;
  /** Turn it off for a server that cannot stream. Default: `MODEL_STREAM`, or on. */
  stream?: boolean;
}

export interface OpenAIOptions extends CallOptions {
  model?: string;
  apiKey?: string;
  baseUrl?: string;
}

const DEFAULT_MODEL = "gpt-5.4-mini";
/** The client insists on a key, and local servers ignore it. */
const NO_KEY = "none";

export function hasModel(env: Env): boolean {
  return Boolean(env.OPENAI_API_KEY?.trim() || env.OPENAI_BASE_URL?.trim());
}

/** The model that the environment describes, or an error that names the variable it lacks. */
export function modelFromEnv(env: Env = process.env): Model {
  return modelAt(openAIEndpoint({}, env));
}

function openAIEndpoint(options: OpenAIOptions, env: Env): Endpoint {
  const baseUrl = options.baseUrl ?? env.OPENAI_BASE_URL?.trim();
  const apiKey = options.apiKey ?? env.OPENAI_API_KEY?.trim();
  if (!apiKey && !baseUrl) {
    throw new CountersignError("no-model", "No model is set up. Set OPENAI_API_KEY, or OPENAI_BASE_URL.");
  }
  if (baseUrl && !z.url({ protocol: /^https?$/ }).safeParse(baseUrl).success) {
    throw new CountersignError("bad-model-setting", "OPENAI_BASE_URL must be an http or https address.");
  }
  return {
    provider: "OpenAI",
    baseUrl: baseUrl || "https://api.openai.com/v1",
    apiKey: apiKey || NO_KEY,
    model: options.model ?? (env.OPENAI_MODEL?.trim() || DEFAULT_MODEL),
    timeoutMs: milliseconds(options.timeout ?? (env.MODEL_TIMEOUT || "3m")),
    stream: options.stream ?? env.MODEL_STREAM !== "false",
    settings: { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL", model: "OPENAI_MODEL" },
  };
}
