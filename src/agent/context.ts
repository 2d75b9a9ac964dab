import type { Host } from "../workflow/context.js";
import { type Message, messagesOf } from "./messages.js";
import type { ContextProvider, Turn } from "./middleware.js";
import type { AgentResult } from "./result.js";
import { durableOf } from "./tools/tool.js";

/** What the model reads before the conversation. Many chat templates take only one system message, at the start. */
export async function briefing(
  instructions: string,
  providers: readonly ContextProvider[],
  turn: Turn,
  host: Host,
): Promise<Message[]> {
  const texts = [instructions];
  const messages: Message[] = [];
  for (const [index, provider] of providers.entries()) {
    const name = `context-${index + 1}`;
    const provided = await host.remember(
      name,
      async () => (await provider.provide(structuredClone(turn), durableOf(host.within(name)))) ?? "",
    );
    if (typeof provided === "string") texts.push(provided);
    else if (provided.length !== 0) messages.push(...messagesOf(provided));
  }
  return [{ role: "system", content: texts.filter(Boolean).join("\n\n") }, ...messages];
}

export async function recordTurn(
  providers: readonly ContextProvider[],
  result: AgentResult<unknown>,
  host: Host,
): Promise<void> {
  for (const [index, provider] of providers.entries()) {
    if (!provider.record) continue;
    const name = `record-${index + 1}`;
    await host.remember(name, async () => {
      await provider.record?.(structuredClone(result), durableOf(host.within(name)));
      return null;
    });
  }
}
