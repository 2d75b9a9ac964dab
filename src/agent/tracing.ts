import { type Span, SpanKind, trace } from "@opentelemetry/api";
import { attachContent } from "../telemetry/content.js";
import { modelDuration, tokenUsage } from "../telemetry/metrics.js";
import { markFailed, traced } from "../telemetry/spans.js";
import type { Json } from "../workflow/json.js";
import type { Message, ToolCall } from "./messages.js";
import type { Finish, Model, ModelReply, ModelRequest } from "./model.js";
import type { ToolResult } from "./tools/tool.js";

// The names are those of OpenTelemetry's GenAI conventions, which have no stable package.
const FINISH_REASONS: Record<Finish, string> = {
  complete: "stop",
  "cut-off": "length",
  filtered: "content_filter",
  refused: "refusal",
  interrupted: "error",
};

export function traceAgent<T>(name: string, turn: () => Promise<T>): Promise<T> {
  const attributes = { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name };
  return traced(`invoke_agent ${name}`, { attributes }, turn);
}

/** `call` hands the reply to `note` before it is judged, since one that is cut off has cost tokens too. */
export function traceModelCall(
  model: Model,
  request: ModelRequest,
  call: (note: (reply: ModelReply) => void) => Promise<ModelReply>,
): Promise<ModelReply> {
  const { provider, name } = model.describe?.() ?? { provider: "custom", name: "custom" };
  const labels = { "gen_ai.operation.name": "chat", "gen_ai.provider.name": provider, "gen_ai.request.model": name };
  const attributes = {
    ...labels,
    "gen_ai.agent.name": request.agent,
    "gen_ai.request.temperature": request.temperature,
    "gen_ai.request.max_tokens": request.maxOutputTokens,
  };
  const onEnd = (seconds: number, type?: string): void =>
    modelDuration(seconds, type ? { ...labels, "error.type": type } : labels);

  return traced(`chat ${name}`, { kind: SpanKind.CLIENT, attributes, source: "model", onEnd }, (span) => {
    attachContent(span, "gen_ai.input.messages", () => request.messages.map(conventional));
    return call((reply) => {
      tokenUsage(reply.usage.inputTokens, { ...labels, "gen_ai.token.type": "input" });
      tokenUsage(reply.usage.outputTokens, { ...labels, "gen_ai.token.type": "output" });
      describeReply(span, reply);
    });
  });
}

/** For a provider, in the span of the call that it is answering. */
export function noteResponse({ id, model }: { id?: string; model?: string }): void {
  if (id) trace.getActiveSpan()?.setAttributes({ "gen_ai.response.id": id, "gen_ai.response.model": model });
}

export function traceTool({ id, name }: ToolCall, args: Json, run: () => Promise<ToolResult>): Promise<ToolResult> {
  const attributes = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.id": id };
  return traced(`execute_tool ${name}`, { attributes, source: "tool" }, async (span) => {
    attachContent(span, "gen_ai.tool.call.arguments", () => args);
    const result = await run();
    if (result.failed) markFailed(span, "tool-failed", "tool");
    attachContent(span, "gen_ai.tool.call.result", () => result.content);
    return result;
  });
}

function describeReply(span: Span, { text, toolCalls, finish, usage }: ModelReply): void {
  const reason = finish === "complete" && toolCalls.length > 0 ? "tool_calls" : FINISH_REASONS[finish];
  span.setAttributes({
    "gen_ai.response.finish_reasons": [reason],
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
  });
  attachContent(span, "gen_ai.output.messages", () => [
    { ...conventional({ role: "assistant", content: text, toolCalls }), finish_reason: reason },
  ]);
}

function conventional(message: Message): { role: string; parts: object[] } {
  const { role, content } = message;
  if (message.role === "tool")
    return { role, parts: [{ type: "tool_call_response", id: message.callId, response: content }] };
  const calls = (message.role === "assistant" && message.toolCalls) || [];
  const asked = calls.map(({ id, name, arguments: text }) => ({ type: "tool_call", id, name, arguments: text }));
  return { role, parts: [...(content ? [{ type: "text", content }] : []), ...asked] };
}
