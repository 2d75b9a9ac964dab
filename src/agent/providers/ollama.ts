import { checkOptions, Text } from "../../workflow/arguments.js";
import { type Env, variable } from "../../workflow/env.js";
import type { Model } from "../model.js";
import { modelAt } from "./client.js";
import type { Endpoint } from "./endpoint.js";
import { CALL_OPTIONS, type CallOptions, callSettings, checkedUrl, missing, NO_KEY } from "./settings.js";

export interface OllamaOptions extends CallOptions {
  model?: string;
  baseUrl?: string;
}

/** A model served by Ollama. What is left out comes from `OLLAMA_*`. */
export function ollama(options: OllamaOptions = {}): Model {
  checkOptions("ollama()", options, { model: Text.optional(), baseUrl: Text.optional(), ...CALL_OPTIONS });
  return modelAt(() => ollamaEndpoint(options, process.env));
}

export function ollamaEndpoint(options: OllamaOptions, env: Env): Endpoint {
  const settings = {
    key: "the proxy in front of Ollama",
    url: options.baseUrl ? "the agent's baseUrl" : "OLLAMA_BASE_URL",
    model: options.model ? "the agent's model" : "OLLAMA_MODEL",
  };
  const url = checkedUrl(options.baseUrl ?? variable(env, "OLLAMA_BASE_URL") ?? "http://localhost:11434", settings.url);
  return {
    provider: "Ollama",
    baseUrl: url.endsWith("/v1") ? url : `${url}/v1`,
    apiKey: NO_KEY,
    model: options.model ?? variable(env, "OLLAMA_MODEL") ?? missing("OLLAMA_MODEL"),
    settings,
    ...callSettings(options, env),
  };
}
