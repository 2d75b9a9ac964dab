import { randomUUID } from "node:crypto";
import type { ChatRequest } from "./protocol.js";

export interface Answer {
  text?: string;
  refusal?: string;
  /** The pages that a web search returned. */
  sources?: { title: string; url: string }[];
  toolCalls?: { name: string; arguments: unknown }[];
  /** `null` ends the answer without a reason, as a broken connection would. */
  finishReason?: "stop" | "tool_calls" | "length" | "content_filter" | null;
}

const CHARACTERS_PER_TOKEN = 4;

/** An answer in both of the protocol's forms: whole, and as the chunks of a stream. */
export function completionOf(request: ChatRequest, answer: Answer): { whole: object; chunks: object[] } {
  const { text: full = "", refusal = null, toolCalls } = answer;
  const limit = request.max_completion_tokens ?? request.max_tokens ?? Number.POSITIVE_INFINITY;
  const text = full.slice(0, limit * CHARACTERS_PER_TOKEN);
  const { finishReason = text !== full ? "length" : toolCalls ? "tool_calls" : "stop" } = answer;
  const calls = toolCalls?.map(({ name, arguments: given }) => ({
    id: `call_${randomUUID()}`,
    type: "function",
    function: { name, arguments: JSON.stringify(given) },
  }));

  const input = request.messages.reduce((sum, { content }) => sum + tokens(content), 0);
  const usage = { prompt_tokens: input, completion_tokens: tokens(text), total_tokens: input + tokens(text) };
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model: request.model };
  const message = { role: "assistant", content: refusal || calls ? text || null : text, refusal, tool_calls: calls };
  const chunk = (rest: object): object => ({ ...head, object: "chat.completion.chunk", ...rest });
  const delta = (piece: object, reason: string | null = null): object =>
    chunk({ choices: [{ index: 0, delta: piece, finish_reason: reason }] });

  return {
    whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason: finishReason }], usage },
    chunks: [
      delta({ role: "assistant", content: "", refusal }),
      ...(text.match(/.{1,40}/gsu) ?? []).map((content) => delta({ content })),
      ...(calls ?? []).map((call, index) => delta({ tool_calls: [{ index, ...call }] })),
      delta({}, finishReason),
      ...(request.stream_options?.include_usage ? [chunk({ choices: [], usage })] : []),
    ],
  };
}

export function tokens(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}
