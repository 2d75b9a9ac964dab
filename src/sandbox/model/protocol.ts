import { z } from "zod";

const Text = z.union([
  z.string(),
  z
    .array(z.object({ type: z.literal("text"), text: z.string() }))
    .transform((parts) => parts.map(({ text }) => text).join("")),
]);
const Name = z.string().regex(/^[\w-]{1,64}$/);
const Parameters = z.looseObject({ type: z.literal("object"), properties: z.record(z.string(), z.unknown()) });
const Call = z.strictObject({
  id: z.string().min(1),
  type: z.literal("function"),
  function: z.strictObject({ name: z.string(), arguments: z.string() }),
});

const Message = z.discriminatedUnion("role", [
  z.strictObject({ role: z.enum(["system", "developer", "user"]), content: Text, name: Name.optional() }),
  z.strictObject({
    role: z.literal("assistant"),
    content: Text.nullish().transform((text) => text ?? ""),
    name: Name.optional(),
    tool_calls: z.array(Call).min(1).optional(),
  }),
  z.strictObject({ role: z.literal("tool"), content: Text, tool_call_id: z.string() }),
]);

const Tool = z.strictObject({
  type: z.literal("function"),
  function: z.strictObject({
    name: Name,
    description: z.string().optional(),
    parameters: Parameters.optional(),
    strict: z.boolean().optional(),
  }),
});

const Format = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("text") }),
  z.strictObject({
    type: z.literal("json_schema"),
    json_schema: z.strictObject({
      name: Name,
      strict: z.boolean().optional(),
      schema: z.looseObject({ type: z.literal("object") }),
    }),
  }),
]);

/** The part of Chat Completions that the sample speaks. Like the real service, it refuses what it does not know. */
export const ChatRequest = z
  .strictObject({
    model: z.string().min(1),
    messages: z.array(Message).min(1).refine(callsAreAnswered, "each tool call needs one tool message, right after it"),
    tools: z.array(Tool).min(1).optional(),
    response_format: Format.optional(),
    temperature: z.number().min(0).max(2).optional(),
    max_tokens: z.int().positive().optional(),
    max_completion_tokens: z.int().positive().optional(),
    stream: z.boolean().optional(),
    stream_options: z.strictObject({ include_usage: z.boolean() }).optional(),
  })
  .refine(({ messages }) => !messages.some(({ content }) => /\p{Surrogate}/u.test(content)), "a lone surrogate")
  .refine(({ stream, stream_options }) => stream || !stream_options, "stream_options needs stream: true");

export type ChatRequest = z.output<typeof ChatRequest>;
export type ChatMessage = z.output<typeof Message>;

function callsAreAnswered(messages: ChatMessage[]): boolean {
  let open = new Set<string>();
  for (const message of messages) {
    if (message.role === "tool" ? !open.delete(message.tool_call_id) : open.size > 0) return false;
    if (message.role === "assistant") open = new Set(message.tool_calls?.map(({ id }) => id));
  }
  return open.size === 0;
}
