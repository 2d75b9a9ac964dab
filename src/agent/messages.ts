import { z } from "zod";
import { CountersignError } from "../workflow/errors.js";
import type { Json } from "../workflow/json.js";
import { describeIssues } from "../workflow/values.js";

export type ToolCall = {
  id: string;
  name: string;
  /** JSON text as the model wrote it, so possibly invalid. */
  arguments: string;
  /** The hosted MCP server on which the provider will make this call, if it is approved. */
  server?: string;
};

export type AssistantMessage = {
  role: "assistant";
  content: string;
  toolCalls?: ToolCall[];
  /** The provider's own record of this message, which it wants back until the turn ends. */
  items?: Json[];
};

export type ToolMessage = {
  role: "tool";
  callId: string;
  content: string;
  /** For a call on a hosted MCP server: whether the provider may make it. */
  approved?: boolean;
};

export type Message = { role: "system" | "user"; content: string } | AssistantMessage | ToolMessage;

/** What an agent is asked: a user's text, or a conversation in which bare text is the user's. */
export type Prompt = string | readonly (Message | string)[];

const content = z.string();

// It drops `server`, `items` and `approved`: an approval holds for one turn, and no prompt can bring one along.
const MessageSchema = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "user"]), content }),
  z.object({
    role: z.literal("assistant"),
    content,
    toolCalls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional(),
  }),
  z.object({ role: z.literal("tool"), callId: z.string(), content }),
]);

export const PromptSchema: z.ZodType<Prompt, Prompt> = z.union(
  [z.string(), z.array(z.union([z.string(), MessageSchema])).min(1)],
  { error: "expected text or a list of { role, content } messages" },
);

/** A checked copy of the prompt, as messages that any provider takes. */
export function messagesOf(prompt: Prompt): Message[] {
  const { data, error } = PromptSchema.safeParse(prompt);
  if (error) throw new CountersignError("bad-prompt", `An agent cannot be asked this: ${describeIssues(error)}.`);
  return [data].flat().map((entry) => (typeof entry === "string" ? { role: "user", content: entry } : entry));
}
