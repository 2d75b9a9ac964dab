import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { type Duration, milliseconds } from "../../workflow/duration.js";
import { CountersignError } from "../../workflow/errors.js";
import type { JsonObject } from "../../workflow/json.js";
import { readJson, type Shape } from "../shape.js";
import { checkName, type Tool, type ToolResult, toolName } from "../tools/tool.js";
import type { Toolset } from "../tools/toolbox.js";
import { type McpAddress, McpConnection } from "./connection.js";

export type McpOptions = McpAddress & {
  /** The model sees each tool as `NAME_TOOL`. */
  name: string;
  /** The tools that the model may use, by the server's names. Default: all. */
  only?: readonly string[];
  /** The tools that are harmless, also when repeated. All others need approval, whatever the server says of them. */
  safe?: readonly string[];
  /** For one request. Default: 1 minute. */
  timeout?: Duration;
};

type Listed = { name: string; description: string; schema: JsonObject };

/** The tools of an MCP server, over stdio (`command`) or streamable HTTP (`url`). */
export function mcpTools(options: McpOptions): Toolset {
  const { name: server, only, safe = [], timeout = "1m" } = options;
  checkName(server, "an MCP server");
  if ("url" in options ? !URL.canParse(options.url) : !options.command) {
    throw new CountersignError("bad-tool", `The MCP server "${server}" needs a command or a valid url.`);
  }
  const timeoutMs = milliseconds(timeout);

  async function listed(connection: McpConnection, signal: AbortSignal): Promise<Listed[]> {
    const all = await connection.list(signal);
    const missing = only?.find((wanted) => !all.some(({ name }) => name === wanted));
    if (missing) throw new CountersignError("bad-tool", `The MCP server "${server}" has no tool "${missing}".`);
    return all
      .filter(({ name }) => only?.includes(name) ?? true)
      .map(({ name, description = "", inputSchema }) => ({ name, description, schema: inputSchema as JsonObject }));
  }

  function toolOf({ name, description, schema }: Listed, connection: McpConnection): Tool {
    const needsApproval = !safe.includes(name);
    return {
      kind: "function",
      name: toolName(`${server}_${name}`),
      description,
      needsApproval,
      isEffect: needsApproval,
      input: checkedBy(schema),
      run: async (args, { signal }) => resultOf(await connection.call(name, args as JsonObject, signal)),
    };
  }

  return {
    kind: "set",
    name: server,
    open() {
      const connection = new McpConnection(server, options, timeoutMs);
      return {
        async list(host) {
          const tools = await host.remember("list", () => listed(connection, host.signal));
          return tools.map((each) => toolOf(each, connection));
        },
        close: () => connection.close(),
      };
    },
  };
}

/** Checked here as well as by the server, so that nobody is asked to approve a call that cannot work. */
function checkedBy(jsonSchema: JsonObject): Shape {
  return {
    jsonSchema,
    async read(text) {
      const json = readJson(text);
      if (!json.ok) return json;
      const { AjvJsonSchemaValidator } = await import("@modelcontextprotocol/sdk/validation/ajv");
      const { valid, errorMessage } = new AjvJsonSchemaValidator().getValidator(jsonSchema)(json.value);
      return valid ? json : { ok: false, problem: errorMessage };
    },
  };
}

function resultOf({ content, structuredContent, isError }: CallToolResult): ToolResult {
  return { content: content.map(textOf).join("\n") || JSON.stringify(structuredContent ?? {}), failed: isError };
}

function textOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `${block.name}: ${block.uri}`;
  if (block.type === "resource" && "text" in block.resource) return block.resource.text;
  return `[${block.type} left out: only text is passed on]`;
}
