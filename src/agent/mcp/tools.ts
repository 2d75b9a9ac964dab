import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import type { JsonSchemaValidator } from "@modelcontextprotocol/sdk/validation";
import { z } from "zod";
import { CheckedLater, checkOptions, Text, Texts } from "../../workflow/arguments.js";
import { type Duration, milliseconds } from "../../workflow/duration.js";
import { CountersignError } from "../../workflow/errors.js";
import type { JsonObject } from "../../workflow/json.js";
import { readJson, type Shape } from "../shape.js";
import { MCP_OPTIONS } from "../tools/hosted.js";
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
  const launch = {
    command: Text.optional(),
    args: Texts.optional(),
    env: z.looseObject({}).optional(),
    cwd: Text.optional(),
  };
  checkOptions("mcpTools()", options, { ...MCP_OPTIONS, ...launch, timeout: CheckedLater });
  const { name: server, only, safe = [], timeout = "1m" } = options;
  checkName(server, "an MCP server");
  if ("url" in options ? !URL.canParse(options.url) : !options.command) {
    throw new CountersignError("bad-tool", `The MCP server "${server}" needs a command or a valid url.`);
  }
  const timeoutMs = milliseconds(timeout);

  async function listed(connection: McpConnection, signal: AbortSignal): Promise<Listed[]> {
    const all = await connection.list(signal);
    const missing = only?.find((each) => !all.some(({ name }) => name === each));
    if (missing) throw new CountersignError("bad-tool", `The MCP server "${server}" has no tool "${missing}".`);
    const wanted = all.filter(({ name }) => only?.includes(name) ?? true);
    const tasks = wanted.filter(({ execution }) => execution?.taskSupport === "required");
    if (only && tasks[0]) {
      const message = `The MCP server "${server}" runs "${tasks[0].name}" only as a task, which is not supported.`;
      throw new CountersignError("bad-tool", message);
    }
    return wanted
      .filter((each) => !tasks.includes(each))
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
      const { valid, errorMessage } = (await validatorOf(jsonSchema))(json.value);
      return valid ? json : { ok: false, problem: errorMessage };
    },
  };
}

/** The SDK's validator knows draft 7 and JavaScript's patterns. Under any other schema, the server checks alone. */
async function validatorOf(schema: JsonObject): Promise<JsonSchemaValidator<unknown>> {
  const { AjvJsonSchemaValidator } = await import("@modelcontextprotocol/sdk/validation/ajv");
  const ajv = new AjvJsonSchemaValidator();
  const anyObject = ajv.getValidator({ type: "object" });
  // Beside this keyword, `items` means something else than in draft 7.
  if (JSON.stringify(schema).includes('"prefixItems":')) return anyObject;
  try {
    return ajv.getValidator(schema);
  } catch {
    return anyObject;
  }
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
