import type { OpenAI } from "openai";
import type { Json } from "../../workflow/json.js";
import type { Message, ToolCall } from "../messages.js";
import type { Citation, Finish, ModelCall, ModelReply, ModelRequest } from "../model.js";
import { noteResponse } from "../tracing.js";
import type { Endpoint } from "./endpoint.js";
import { functionSpec } from "./function-spec.js";
import { outputFormat } from "./output-format.js";
import { eventsOf } from "./stream.js";

type Response = OpenAI.Responses.Response;
type Item = OpenAI.Responses.ResponseOutputItem;
type Part = OpenAI.Responses.ResponseOutputMessage["content"][number];
type InputItem = OpenAI.Responses.ResponseInputItem;

/** One call to the Responses API, which hosted tools need. The provider stores nothing, so history is sent whole. */
export async function responses(
  client: OpenAI,
  { model, stream }: Endpoint,
  { messages, tools, hostedTools, output, temperature, maxOutputTokens }: ModelRequest,
  { signal, onText }: ModelCall,
): Promise<ModelReply> {
  const body: OpenAI.Responses.ResponseCreateParamsNonStreaming = {
    model,
    store: false,
    input: messages.flatMap(inputItems),
    tools: [
      ...tools.map((spec) => ({ type: "function" as const, ...functionSpec(spec), strict: false })),
      ...(hostedTools as unknown as OpenAI.Responses.Tool[]),
    ],
    include: hostedTools.some(({ type }) => type === "web_search") ? ["web_search_call.action.sources"] : undefined,
    text: output && { format: { type: "json_schema", ...(await outputFormat(output)) } },
    temperature,
    max_output_tokens: maxOutputTokens,
  };

  if (!stream) {
    const reply = replyOf(await client.responses.create(body, { signal }), model);
    onText(reply.text);
    return reply;
  }
  let latest: Response | undefined;
  for await (const event of eventsOf(client.responses.create({ ...body, stream }, { signal }))) {
    if (event.type === "error") throw event;
    if (event.type === "response.output_text.delta") onText(event.delta);
    if ("response" in event) latest = event.response;
  }
  return replyOf(latest ?? {}, model);
}

function inputItems(message: Message): InputItem[] {
  const { content } = message;
  if (message.role === "tool") {
    const { callId, approved } = message;
    if (approved === undefined) return [{ type: "function_call_output", call_id: callId, output: content }];
    const reason = approved ? undefined : content;
    return [{ type: "mcp_approval_response", approval_request_id: callId, approve: approved, reason }];
  }
  if (message.role !== "assistant") return [{ role: message.role, content }];
  if (message.items) return message.items as unknown as InputItem[];
  const calls = (message.toolCalls ?? []).map(
    ({ id, name, arguments: text }): InputItem => ({ type: "function_call", call_id: id, name, arguments: text }),
  );
  return content ? [{ role: "assistant", content }, ...calls] : calls;
}

function replyOf(
  { id, model: answeredBy, output = [], usage, status, error, incomplete_details }: Partial<Response>,
  model: string,
): ModelReply {
  noteResponse({ id, model: answeredBy });
  if (error) throw error;
  const parts = partsOf(output);
  // What the model says before its last hosted call is a remark on the way, not the answer.
  const answer = partsOf(output.slice(output.findLastIndex(isHostedCall) + 1));
  const toolCalls = output.flatMap(callsIn);
  const incomplete: Finish = incomplete_details?.reason === "content_filter" ? "filtered" : "cut-off";
  const finish: Finish = status === "completed" ? "complete" : status === "incomplete" ? incomplete : "interrupted";
  return {
    text: answer.map((part) => ("text" in part ? part.text : "")).join(""),
    toolCalls,
    finish: parts.some(({ type }) => type === "refusal") ? "refused" : finish,
    usage: { model, inputTokens: usage?.input_tokens ?? 0, outputTokens: usage?.output_tokens ?? 0 },
    // Cited sources come first, because only they have titles.
    sources: [...parts.flatMap(citedIn), ...output.flatMap(consultedIn)],
    items: toolCalls.length > 0 ? (output.filter(canBeSentBack) as unknown as Json[]) : undefined,
  };
}

function partsOf(items: Item[]): Part[] {
  return items.flatMap((item) => (item.type === "message" ? item.content : []));
}

function isHostedCall({ type }: Item): boolean {
  return type.endsWith("_call") && type !== "function_call";
}

function callsIn(item: Item): ToolCall[] {
  if (item.type === "function_call") return [{ id: item.call_id, name: item.name, arguments: item.arguments }];
  if (item.type !== "mcp_approval_request") return [];
  return [{ id: item.id, name: item.name, arguments: item.arguments, server: item.server_label }];
}

function citedIn(part: Part): Citation[] {
  return (part.type === "output_text" ? (part.annotations ?? []) : []).flatMap((note) => {
    if (note.type === "url_citation") return [{ title: note.title || note.url, url: note.url }];
    return "filename" in note ? [{ title: note.filename }] : [];
  });
}

function consultedIn(item: Item): Citation[] {
  if (item.type !== "web_search_call" || item.action?.type !== "search") return [];
  return (item.action.sources ?? []).filter(({ url }) => url).map(({ url }) => ({ title: url, url }));
}

/** Reasoning without its content is only a reference to something that the provider did not store. */
function canBeSentBack(item: Item): boolean {
  return item.type !== "reasoning" || Boolean(item.encrypted_content);
}
