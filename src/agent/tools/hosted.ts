import { z } from "zod";
import { CheckedLater, checkOptions, type OptionSchemas, Text, Texts } from "../../workflow/arguments.js";
import { type JsonObject, storable } from "../../workflow/json.js";
import { checkName } from "./tool.js";

/** A tool that the provider runs, through the Responses API. */
export interface HostedTool {
  kind: "hosted";
  spec: JsonObject;
}

export interface HostedMcpOptions {
  name: string;
  url: string;
  /** Sent to the provider, which passes them on to the server. */
  headers?: Record<string, string>;
  /** The tools that the model may use. Default: all. */
  only?: readonly string[];
  /** The tools that are harmless, also when repeated. All others need approval. */
  safe?: readonly string[];
}

/** What a server has, whether the provider calls it or this process does. */
export const MCP_OPTIONS: OptionSchemas<HostedMcpOptions> = {
  name: CheckedLater,
  url: Text.optional(),
  headers: z.record(Text, Text.optional()).optional(),
  only: Texts.optional(),
  safe: Texts.optional(),
};

export function webSearch(options: { domains?: readonly string[] } = {}): HostedTool {
  checkOptions("webSearch()", options, { domains: Texts.optional() });
  const { domains } = options;
  return hosted({ type: "web_search", filters: domains && { allowed_domains: domains } });
}

export function codeInterpreter(options: { fileIds?: readonly string[] } = {}): HostedTool {
  checkOptions("codeInterpreter()", options, { fileIds: Texts.optional() });
  return hosted({ type: "code_interpreter", container: { type: "auto", file_ids: options.fileIds } });
}

export function fileSearch(options: { vectorStoreIds: readonly string[]; maxResults?: number }): HostedTool {
  checkOptions("fileSearch()", options, { vectorStoreIds: Texts, maxResults: z.number().optional() });
  return hosted({ type: "file_search", vector_store_ids: options.vectorStoreIds, max_num_results: options.maxResults });
}

export function hostedMcp(options: HostedMcpOptions): HostedTool {
  checkOptions("hostedMcp()", options, { ...MCP_OPTIONS, url: Text });
  const { name, url, headers, only, safe = [] } = options;
  checkName(name, "an MCP server");
  return hosted({
    type: "mcp",
    server_label: name,
    server_url: url,
    headers,
    allowed_tools: only,
    require_approval: safe.length > 0 ? { never: { tool_names: safe } } : "always",
  });
}

function hosted(spec: object): HostedTool {
  return { kind: "hosted", spec: storable(spec) as JsonObject };
}
