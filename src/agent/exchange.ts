import type { ModelExchange } from "../workflow/context.js";
import type { ToolCall } from "./messages.js";
import type { ModelReply, ModelRequest } from "./model.js";

/** A copy of what people would want to read of a model call: no schemas, ids or provider's records. */
export function exchangeOf({ agent, messages, tools }: ModelRequest, reply?: ModelReply): ModelExchange {
  return {
    agent,
    messages: messages.map((message) => ({
      role: message.role,
      content: message.content,
      toolCalls: message.role === "assistant" ? message.toolCalls?.map(readable) : undefined,
    })),
    tools: tools.map(({ name }) => name),
    answer: reply && { content: reply.text, toolCalls: reply.toolCalls.map(readable), finish: reply.finish },
    usage: reply && { ...reply.usage },
  };
}

function readable({ name, arguments: text }: ToolCall): Pick<ToolCall, "name" | "arguments"> {
  return { name, arguments: text };
}
