import type { TokenUse } from "../workflow/context.js";
import type { Json, JsonObject } from "../workflow/json.js";
import type { Message, ToolCall } from "./messages.js";

export type ToolSpec = { name: string; description: string; parameters: JsonObject };

export interface ModelRequest {
  /** The name of the agent that asks. */
  agent: string;
  /** The instructions come first, as a system message. */
  messages: Message[];
  tools: ToolSpec[];
  /** Tools that the provider runs itself, in the form of the Responses API. */
  hostedTools: JsonObject[];
  /** The JSON Schema that the answer must follow. */
  output?: JsonObject;
  temperature?: number;
  maxOutputTokens?: number;
}

/** How an answer ended. Only a complete one is ever used. */
export type Finish = "complete" | "cut-off" | "filtered" | "refused" | "interrupted";

/** A page or file that a hosted tool consulted. */
export type Citation = { title: string; url?: string };

export type ModelReply = {
  text: string;
  toolCalls: ToolCall[];
  finish: Finish;
  usage: TokenUse;
  sources?: Citation[];
  items?: Json[];
};

export interface ModelCall {
  signal: AbortSignal;
  onText: (text: string) => void;
}

export interface Model {
  /** As a run's model, it also answers for agents that name their own. For tests. */
  readonly standsInForAll?: boolean;
  /** How telemetry labels its calls. Default: "custom" for both. */
  describe?(): { provider: string; name: string };
  /** Makes one attempt. A failure is a `StepError` that says whether another can help. */
  respond(request: ModelRequest, call: ModelCall): Promise<ModelReply>;
}

declare module "../workflow/context.js" {
  interface Services {
    /** For agents that name no model of their own. */
    model?: Model;
    /** Internal: puts the calls of an agent that runs alone under a server's limits. */
    "~limited"?(signal: AbortSignal, call: () => Promise<ModelReply>): Promise<ModelReply>;
  }
}
