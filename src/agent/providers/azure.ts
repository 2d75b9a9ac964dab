import { createRequire } from "node:module";
import { Callback, checkOptions, Text } from "../../workflow/arguments.js";
import { type Env, variable } from "../../workflow/env.js";
import { CountersignError } from "../../workflow/errors.js";
import type { Model } from "../model.js";
import { modelAt } from "./client.js";
import type { Endpoint } from "./endpoint.js";
import { CALL_OPTIONS, type CallOptions, callSettings, checkedKey, checkedUrl, missing } from "./settings.js";

export interface AzureOptions extends CallOptions {
  /** Of an Azure OpenAI resource, or of a Microsoft Foundry resource or project. It is never sent the environment's key. */
  endpoint?: string;
  deployment?: string;
  apiKey?: string;
  /** Gives an Entra token before each call. With neither this nor a key, `DefaultAzureCredential` signs in. */
  tokenProvider?: () => Promise<string>;
}

/** The part of the optional `@azure/identity` that is used. */
interface Identity {
  DefaultAzureCredential: new () => unknown;
  getBearerTokenProvider(credential: unknown, scope: string): () => Promise<string>;
}

const SCOPE = "https://ai.azure.com/.default";

/** Azure OpenAI or Microsoft Foundry, through the v1 API. What is left out comes from `AZURE_OPENAI_*`. */
export function azureOpenAI(options: AzureOptions = {}): Model {
  checkOptions("azureOpenAI()", options, {
    endpoint: Text.optional(),
    deployment: Text.optional(),
    apiKey: Text.optional(),
    tokenProvider: Callback.optional(),
    ...CALL_OPTIONS,
  });
  return modelAt(() => azureEndpoint(options, process.env));
}

export function azureEndpoint(options: AzureOptions, env: Env): Endpoint {
  const key = options.apiKey || (options.endpoint ? undefined : variable(env, "AZURE_OPENAI_API_KEY"));
  const keySetting = options.apiKey ? "the agent's apiKey" : "AZURE_OPENAI_API_KEY";
  const settings = {
    key: key && !options.tokenProvider ? keySetting : "the Entra identity and its Cognitive Services OpenAI User role",
    url: options.endpoint ? "the agent's endpoint" : "AZURE_OPENAI_ENDPOINT",
    model: options.deployment ? "the agent's deployment" : "AZURE_OPENAI_DEPLOYMENT",
  };
  const address = options.endpoint || variable(env, "AZURE_OPENAI_ENDPOINT") || missing("AZURE_OPENAI_ENDPOINT");
  const { origin, pathname } = new URL(checkedUrl(address, settings.url));
  return {
    provider: "Azure OpenAI",
    // The portal shows addresses that go on with /openai/deployments/… or /openai/v1/.
    baseUrl: `${origin}${pathname.replace(/\/(openai(\/.*)?)?$/, "")}/openai/v1`,
    model: options.deployment ?? variable(env, "AZURE_OPENAI_DEPLOYMENT") ?? missing("AZURE_OPENAI_DEPLOYMENT"),
    apiKey: options.tokenProvider ?? (key ? checkedKey(key, keySetting) : entra()),
    settings,
    ...callSettings(options, env),
  };
}

function entra(): () => Promise<string> {
  let identity: Identity;
  try {
    identity = createRequire(import.meta.url)("@azure/identity");
  } catch (cause) {
    const message = "Set AZURE_OPENAI_API_KEY, or, to sign in with Entra, run: npm install @azure/identity";
    throw new CountersignError("no-model", message, { cause });
  }
  return identity.getBearerTokenProvider(new identity.DefaultAzureCredential(), SCOPE);
}
