import { randomUUID } from "node:crypto";
import { z } from "zod";
import { type Answer, tokens } from "./completion.js";
import type { ChatRequest } from "./protocol.js";

/** The part of the Responses API that a web search needs, read as the chat request that asks the same. */
export const SearchRequest = z
  .object({
    model: z.string().min(1),
    input: z.array(z.object({ role: z.enum(["system", "developer", "user", "assistant"]), content: z.string() })),
    tools: z.tuple([z.object({ type: z.literal("web_search") })]),
    text: z
      .object({ format: z.object({ name: z.string(), schema: z.looseObject({ type: z.literal("object") }) }) })
      .optional(),
    stream: z.boolean().optional(),
  })
  .transform(
    ({ model, input, text, stream }): ChatRequest => ({
      model,
      messages: input,
      response_format: text && { type: "json_schema", json_schema: text.format },
      stream,
    }),
  );

/** An answer in both of the protocol's forms: whole, and as the events of a stream. */
export function responseOf(
  request: ChatRequest,
  { text = "", sources = [] }: Answer,
): { whole: object; chunks: object[] } {
  const annotations = sources.map((source) => ({ type: "url_citation", ...source }));
  const whole = {
    id: `resp_${randomUUID()}`,
    object: "response",
    status: "completed",
    output: [
      {
        type: "web_search_call",
        action: { type: "search", sources: sources.map(({ url }) => ({ type: "url", url })) },
      },
      { type: "message", role: "assistant", content: [{ type: "output_text", text, annotations }] },
    ],
    usage: {
      input_tokens: request.messages.reduce((sum, { content }) => sum + tokens(content), 0),
      output_tokens: tokens(text),
    },
  };
  const delta = { type: "response.output_text.delta", delta: text };
  return { whole, chunks: [delta, { type: "response.completed", response: whole }] };
}
