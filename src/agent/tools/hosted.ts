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

export function webSearch({ domains }: { domains?: readonly string[] } = {}): HostedTool {
  return hosted({ type: "web_search", filters: domains && { allowed_domains: domains } });
}

export function codeInterpreter({ fileIds }: { fileIds?: readonly string[] } = {}): HostedTool {
  return hosted({ type: "code_interpreter", container: { type: "auto", file_ids: fileIds } });
}

export function fileSearch(options: { vectorStoreIds: readonly string[]; maxResults?: number }): HostedTool {
  return hosted({ type: "file_search", vector_store_ids: options.vectorStoreIds, max_num_results: options.maxResults });
}

export function hostedMcp({ name, url, headers, only, safe = [] }: HostedMcpOptions): HostedTool {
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
