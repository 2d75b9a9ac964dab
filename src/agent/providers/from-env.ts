import { type Env, variable } from "../../workflow/env.js";
import type { Model } from "../model.js";
import { azureEndpoint } from "./azure.js";
import { modelAt } from "./client.js";
import { ollamaEndpoint } from "./ollama.js";
import { openAIEndpoint } from "./openai.js";

/** OpenAI comes last, because its key is often set for other reasons. */
const PROVIDERS = [
  { variables: ["AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_DEPLOYMENT"], endpoint: azureEndpoint },
  { variables: ["OLLAMA_MODEL"], endpoint: ollamaEndpoint },
  { variables: ["OPENAI_API_KEY", "OPENAI_BASE_URL"], endpoint: openAIEndpoint },
];

/** Whether the environment chooses a provider, even if it does not set it up in full. */
export function hasModel(env: Env): boolean {
  return chosen(env) !== undefined;
}

/** The model that the environment describes, or an error that names the variable it lacks. */
export function modelFromEnv(env: Env = process.env): Model {
  const endpoint = (chosen(env)?.endpoint ?? openAIEndpoint)({}, env);
  return modelAt(() => endpoint);
}

function chosen(env: Env): (typeof PROVIDERS)[number] | undefined {
  return PROVIDERS.find(({ variables }) => variables.some((name) => variable(env, name)));
}
