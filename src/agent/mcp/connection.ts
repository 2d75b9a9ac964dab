import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult, Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import { traceHeaders } from "../../telemetry/context.js";
import { StepError } from "../../workflow/errors.js";
import type { JsonObject } from "../../workflow/json.js";
import { unlessAborted, withOwnSignal } from "../abort.js";
import { fetchLasting } from "../patient-fetch.js";

export type McpAddress =
  | {
      command: string;
      args?: readonly string[];
      /** All that the server is given, beside HOME, PATH and the like. It inherits nothing else. */
      env?: Record<string, string>;
      cwd?: string;
    }
  | { url: string; headers?: Record<string, string> };

const MAX_PAGES = 100;
const FAREWELL_MS = 2000;
/** JSON-RPC's "method not found" and "invalid params": the server refused the call and did nothing. */
const REFUSALS: unknown[] = [-32601, -32602];
/** HTTP statuses with which a request is turned away before any tool sees it. */
const TURNED_AWAY: unknown[] = [401, 403, 404, 405, 413, 429];
/** A command that cannot start, a server without tools, or an HTTP status that waiting will not mend. */
const LASTING: unknown[] = ["ENOENT", "EACCES", -32601, 401, 403, 404, 405, 413];

/**
 * Connects at first use, so that a turn which is only being replayed starts no server.
 * It avoids the SDK's `listTools` and `callTool`. They check results against output schemas, and report a tool that
 * has run, but broke its schema, with the code of a call that was refused.
 */
export class McpConnection {
  readonly #name: string;
  readonly #address: McpAddress;
  readonly #timeout: number;
  #transport?: Transport & { terminateSession?(): Promise<void> };
  #client?: Promise<Client>;

  constructor(name: string, address: McpAddress, timeoutMs: number) {
    this.#name = name;
    this.#address = address;
    this.#timeout = timeoutMs;
  }

  async list(signal: AbortSignal): Promise<ListedTool[]> {
    const client = await this.#connected(signal);
    const { ListToolsResultSchema } = await import("@modelcontextprotocol/sdk/types.js");
    const tools: ListedTool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page < MAX_PAGES; page++) {
      const listed = await this.#limited(signal, (options) =>
        client.request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema, options),
      ).catch((error: unknown) => {
        throw this.#failure("did not list its tools", error, true);
      });
      tools.push(...listed.tools);
      cursor = listed.nextCursor;
      if (!cursor) return tools;
    }
    throw new StepError("mcp-failed", `The MCP server "${this.#name}" lists its tools without end.`);
  }

  async call(name: string, args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    const client = await this.#connected(signal);
    const { CallToolResultSchema, McpError } = await import("@modelcontextprotocol/sdk/types.js");
    // MCP carries the trace in the message, so that it reaches a server on stdio too.
    const params = { name, arguments: args, _meta: traceHeaders() };
    try {
      return await this.#limited(signal, (options) =>
        client.request({ method: "tools/call", params }, CallToolResultSchema, options),
      );
    } catch (error) {
      if (REFUSALS.includes(codeOf(error)))
        return { isError: true, content: [{ type: "text", text: (error as Error).message }] };
      // A tool's own error can have any number as its code.
      const untouched = !(error instanceof McpError) && TURNED_AWAY.includes(codeOf(error));
      throw this.#failure(`did not ${untouched ? "accept" : "finish"} "${name}"`, error, untouched);
    }
  }

  async close(): Promise<void> {
    // A server that ignores the farewell must not hold up the turn.
    await unlessAborted(this.#transport?.terminateSession?.(), AbortSignal.timeout(FAREWELL_MS)).catch(() => {});
    await this.#transport?.close();
  }

  #connected(signal: AbortSignal): Promise<Client> {
    this.#client ??= this.#connect(signal).catch((error: unknown) => {
      throw this.#failure("could not be reached", error, true);
    });
    return this.#client;
  }

  async #connect(signal: AbortSignal): Promise<Client> {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const client = new Client({ name: "countersign", version: "1" });
    const transport = await transportTo(this.#address, this.#timeout);
    this.#transport = transport;
    // The SDK's timeout and signal do not cover the handshake's last message.
    const deadline = AbortSignal.timeout(this.#timeout);
    const connecting = this.#limited(signal, (options) => client.connect(transport, options));
    await unlessAborted(unlessAborted(connecting, deadline), signal);
    return client;
  }

  #limited<T>(signal: AbortSignal, request: (options: RequestOptions) => Promise<T>): Promise<T> {
    return withOwnSignal([signal], (own) => request({ signal: own, timeout: this.#timeout }));
  }

  /** The server's own words stay out of the message: they can echo a token or an argument. */
  #failure(what: string, error: unknown, untouched: boolean): StepError {
    const code = codeOf(error);
    const settings = "url" in this.#address ? "url and headers" : "command";
    const message = `The MCP server "${this.#name}" ${what}${code ? ` (${code})` : ""}. Check the server and its ${settings}.`;
    // The server has forgotten the session, as after a restart. The next attempt opens another.
    const lostSession = code === 404 && this.#transport?.sessionId !== undefined;
    return new StepError("mcp-failed", message, { transient: lostSession || !LASTING.includes(code), untouched });
  }
}

async function transportTo(address: McpAddress, timeoutMs: number): Promise<Transport> {
  if ("url" in address) {
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    return new StreamableHTTPClientTransport(new URL(address.url), {
      requestInit: { headers: address.headers },
      fetch: await fetchLasting(timeoutMs),
    });
  }
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { command, args = [], env, cwd } = address;
  return new StdioClientTransport({ command, args: [...args], env, cwd });
}

function codeOf(error: unknown): unknown {
  // A timeout's DOMException has a code too, which means nothing to anyone.
  if (error instanceof DOMException) return undefined;
  return (error as { code?: unknown } | undefined)?.code;
}
