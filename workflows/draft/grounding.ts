import { type AgentResult, type Context, mcpTools } from "countersign";
import { shortened } from "./draft.js";
import { resolved, Settings } from "./settings.js";

/** The tools of the configured MCP servers. In a rehearsal anyone can approve, so it gets only the safe ones. */
export function groundingTools(ctx: Context): ReturnType<typeof mcpTools>[] {
  return Object.entries(ctx.settings(Settings).mcp).map(
    ([name, { command = "", args, env, url, headers, only, safe }]) =>
      mcpTools({
        name,
        safe,
        only: ctx.rehearsal ? safe.filter((tool) => only?.includes(tool) ?? true) : only,
        ...(url ? { url: resolved(url), headers: secrets(headers) } : { command, args, env: secrets(env) }),
      }),
  );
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
