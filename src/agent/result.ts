import type { Json } from "../workflow/json.js";
import type { Message } from "./messages.js";
import type { Citation } from "./model.js";

export type AgentResult<Value = string> = {
  text: string;
  /** The structured answer if the agent has an `output` schema, and otherwise the text. */
  value: Value;
  /** The conversation so far, without the instructions. To go on, ask `[...session, "next question"]`. */
  session: Message[];
  /** Over this agent's own model calls in this turn. */
  usage: { inputTokens: number; outputTokens: number };
  sources: Citation[];
  /** This turn's tool calls that ran and did not fail, with what the model was told. */
  calls: { tool: string; arguments: Json; result: string }[];
  /** The call whose result is the answer, if a tool with `endsTurn` ended the turn. */
  endedBy?: { tool: string; arguments: Json };
};
