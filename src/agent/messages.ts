import { z } from "zod";
import type { Json } from "../workflow/json.js";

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
  /** The provider's own record of this message, which it wants back on later calls. */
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

/** What an agent is asked: a user's text, or a conversation. */
export type Prompt = string | readonly Message[];

const content = z.string();
const ToolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  arguments: z.string(),
  server: z.string().optional(),
});

const MessageSchema = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "user"]), content }),
  z.object({
    role: z.literal("assistant"),
    content,
    toolCalls: z.array(ToolCallSchema).optional(),
    items: z.array(z.json()).optional(),
  }),
  z.object({ role: z.literal("tool"), callId: z.string(), content, approved: z.boolean().optional() }),
]);

export const PromptSchema: z.ZodType<Prompt, Prompt> = z.union([z.string(), z.array(MessageSchema).min(1)], {
  error: "expected text or a list of { role, content } messages",
});

export function messagesOf(prompt: Prompt): Message[] {
  return typeof prompt === "string" ? [{ role: "user", content: prompt }] : [...prompt];
}
