import { checkOptions, Text } from "../../workflow/arguments.js";
import { type Env, variable } from "../../workflow/env.js";
import type { Model } from "../model.js";
import { modelAt } from "./client.js";
import type { Endpoint } from "./endpoint.js";
import { CALL_OPTIONS, type CallOptions, callSettings, checkedKey, checkedUrl, missing, NO_KEY } from "./settings.js";

export interface OpenAIOptions extends CallOptions {
  model?: string;
  apiKey?: string;
  /** Any server that speaks OpenAI's protocol. It is never sent `OPENAI_API_KEY`: pass its own key. */
  baseUrl?: string;
}

const DEFAULT_MODEL = "gpt-5.4-mini";

/** OpenAI or a compatible server. What is left out comes from `OPENAI_*`. */
export function openAI(options: OpenAIOptions = {}): Model {
  checkOptions("openAI()", options, {
    model: Text.optional(),
    apiKey: Text.optional(),
    baseUrl: Text.optional(),
    ...CALL_OPTIONS,
  });
  return modelAt(() => openAIEndpoint(options, process.env));
}

export function openAIEndpoint(options: OpenAIOptions, env: Env): Endpoint {
  const settings = {
    key: options.apiKey || options.baseUrl ? "the agent's apiKey" : "OPENAI_API_KEY",
    url: options.baseUrl ? "the agent's baseUrl" : "OPENAI_BASE_URL",
    model: options.model ? "the agent's model" : "OPENAI_MODEL",
  };
  const baseUrl = options.baseUrl || variable(env, "OPENAI_BASE_URL");
  const apiKey = options.apiKey || (options.baseUrl ? undefined : variable(env, "OPENAI_API_KEY"));
  if (!apiKey && !baseUrl)
    missing("OPENAI_API_KEY (or, for another provider, OPENAI_BASE_URL, AZURE_OPENAI_ENDPOINT or OLLAMA_MODEL)");
  return {
    provider: options.baseUrl ? "compatible" : "OpenAI",
    baseUrl: checkedUrl(baseUrl ?? "https://api.openai.com/v1", settings.url),
    apiKey: checkedKey(apiKey ?? NO_KEY, settings.key),
    model: options.model ?? variable(env, "OPENAI_MODEL") ?? DEFAULT_MODEL,
    settings,
    ...callSettings(options, env),
  };
}
