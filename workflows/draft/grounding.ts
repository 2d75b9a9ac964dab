import { type AgentResult, type Context, mcpTools } from "countersign";
import { shortened } from "./draft.js";
import { resolved, Settings } from "./settings.js";

/** The tools of the configured MCP servers. A server that would have none to offer is left alone. */
export function groundingTools(ctx: Context, { safeOnly }: { safeOnly: boolean }): ReturnType<typeof mcpTools>[] {
  return Object.entries(ctx.settings(Settings).mcp).flatMap(([name, server]) => {
    const { command = "", args, env, url, headers, safe } = server;
    const only = safeOnly ? safe.filter((tool) => server.only?.includes(tool) ?? true) : server.only;
    if (only?.length === 0) return [];
    const address = url ? { url: resolved(url), headers: secrets(headers) } : { command, args, env: secrets(env) };
    return mcpTools({ name, safe, only, ...address });
  });
}

/** From the calls that were made and answered, not from what the model says of them. */
export function sourcesOf({ calls }: AgentResult): string[] {
  return calls.map(({ tool, arguments: given }) => {
    const values = Object.values(given ?? {}).map((value) =>
      typeof value === "string" ? value : JSON.stringify(value),
    );
    return values.length > 0 ? `${tool} (${shortened(values.join(", "), 120)})` : tool;
  });
}

function secrets(named: Record<string, { env: string }> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(named).map(([name, secret]) => [name, resolved(secret)]));
}
