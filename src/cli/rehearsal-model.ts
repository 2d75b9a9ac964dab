import type { Model } from "../agent/model.js";
import { hasModel, modelFromEnv } from "../agent/providers/from-env.js";
import { openAI } from "../agent/providers/openai.js";
import { startSampleModel } from "../sandbox/model/index.js";
import type { Env } from "../workflow/env.js";

export interface RehearsalModel {
  model: Model;
  /** To be shown with everything it writes, if it is the sample. */
  label?: string;
  close(): Promise<void>;
}

const LABEL = "Sample model, not AI: this text comes from templates. Set OPENAI_API_KEY to use a real model.";

/** The model that the environment sets up, or the sample if it sets up none. */
export async function rehearsalModel(env: Env): Promise<RehearsalModel> {
  if (hasModel(env)) return { model: modelFromEnv(env), close: async () => {} };
  const { baseUrl, apiKey, close } = await startSampleModel();
  // It also answers for agents that name a model of their own, so the label is true of every text.
  return { model: { ...openAI({ baseUrl, apiKey, model: "sample" }), standsInForAll: true }, label: LABEL, close };
}
