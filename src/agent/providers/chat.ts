import type { OpenAI } from "openai";
import type { Message, ToolCall } from "../messages.js";
import type { Finish, ModelCall, ModelReply, ModelRequest } from "../model.js";
import { noteResponse } from "../tracing.js";
import type { Endpoint } from "./endpoint.js";
import { functionSpec } from "./function-spec.js";
import { outputFormat } from "./output-format.js";
import { eventsOf } from "./stream.js";

type Chunk = Pick<OpenAI.ChatCompletionChunk, "id" | "model" | "choices" | "usage">;

const FINISHES: Record<string, Finish> = {
  stop: "complete",
  tool_calls: "complete",
  length: "cut-off",
  content_filter: "filtered",
};

/** A session may hold the ids of hosted calls, which are longer than this API allows. */
const LONGEST_ID = 40;

/** One call to the Chat Completions API. */
export async function chat(
  client: OpenAI,
  endpoint: Endpoint,
  request: ModelRequest,
  { signal, onText }: ModelCall,
): Promise<ModelReply> {
  const { messages, tools, output, temperature, maxOutputTokens } = request;
  const body: OpenAI.ChatCompletionCreateParamsNonStreaming = {
    model: endpoint.model,
    messages: messages.map(chatMessage),
    tools: tools.length > 0 ? tools.map((spec) => ({ type: "function", function: functionSpec(spec) })) : undefined,
    response_format: output && { type: "json_schema", json_schema: await outputFormat(output) },
    temperature,
    [endpoint.provider === "Ollama" ? "max_tokens" : "max_completion_tokens"]: maxOutputTokens,
  };
  const { completions } = client.chat;
  const chunks = endpoint.stream
    ? eventsOf(completions.create({ ...body, stream: true, stream_options: { include_usage: true } }, { signal }))
    : [asChunk(await completions.create(body, { signal }))];
  return collect(chunks, endpoint.model, onText);
}

function chatMessage(message: Message): OpenAI.ChatCompletionMessageParam {
  const { content } = message;
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId.slice(-LONGEST_ID), content };
  if (message.role !== "assistant" || !message.toolCalls?.length) return { role: message.role, content };
  return {
    role: "assistant",
    content: content || null,
    tool_calls: message.toolCalls.map(({ id, name, arguments: text }) => ({
      id: id.slice(-LONGEST_ID),
      type: "function",
      function: { name, arguments: text },
    })),
  };
}

function asChunk({ id, model, choices, usage, error }: OpenAI.ChatCompletion & { error?: unknown }): Chunk {
  // The client does not look for an error under the status 200.
  if (error) throw error;
  return {
    id,
    model,
    usage,
    choices: choices.map(({ message: { content, refusal, tool_calls: all }, ...choice }) => {
      const calls = all?.filter((call) => call.type === "function").map((call, index) => ({ ...call, index }));
      return { ...choice, delta: { content, refusal, tool_calls: calls } };
    }),
  };
}

async function collect(
  chunks: AsyncIterable<Chunk> | Chunk[],
  model: string,
  onText: ModelCall["onText"],
): Promise<ModelReply> {
  const toolCalls: ToolCall[] = [];
  const latestAt = new Map<number, ToolCall>();
  const usage = { model, inputTokens: 0, outputTokens: 0 };
  let text = "";
  let refused = false;
  // A stream can end early without an error, so only a reason proves the end.
  let finish: Finish = "interrupted";

  for await (const chunk of chunks) {
    usage.inputTokens = chunk.usage?.prompt_tokens ?? usage.inputTokens;
    usage.outputTokens = chunk.usage?.completion_tokens ?? usage.outputTokens;
    const { delta, finish_reason: reason } = chunk.choices?.[0] ?? {};
    if (reason) {
      finish = FINISHES[reason] ?? "interrupted";
      noteResponse(chunk);
    }
    if (delta?.refusal) refused = true;
    if (delta?.content) {
      text += delta.content;
      onText(delta.content);
    }
    for (const piece of delta?.tool_calls ?? []) {
      let call = latestAt.get(piece.index);
      // Ollama and Gemini have given all parallel calls one index, or none.
      if (!call || (piece.id && piece.id !== call.id && piece.function?.name && call.name)) {
        call = { id: piece.id || `call_${toolCalls.length}`, name: "", arguments: "" };
        toolCalls.push(call);
        latestAt.set(piece.index, call);
      }
      call.name ||= piece.function?.name ?? "";
      call.arguments += piece.function?.arguments ?? "";
    }
  }
  return { text, toolCalls, finish: refused ? "refused" : finish, usage };
}
