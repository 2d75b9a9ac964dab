import type { Askable } from "../workflow/context.js";
import { messagesOf, type Prompt } from "./messages.js";
import type { Model } from "./model.js";
import { modelFromEnv } from "./providers/providers.js";
import { usableReply } from "./usable-reply.js";

export interface AgentOptions {
  name: string;
  instructions: string;
  model?: Model;
}

export function agent({ name, instructions, model: own }: AgentOptions): Askable<Prompt, { text: string }> {
  return {
    name,
    "~ask": (prompt, host) =>
      host.remember("reply", async () => {
        const shared = host.services.model;
        const model = shared?.standsInForAll ? shared : (own ?? shared ?? modelFromEnv());
        host.checkBudget();
        const reply = await model.respond(
          {
            agent: name,
            messages: [{ role: "system", content: instructions }, ...messagesOf(prompt)],
            tools: [],
            hostedTools: [],
          },
          { signal: host.signal, onText: (text) => host.emitText(name, text) },
        );
        host.spend(reply.usage);
        return { text: usableReply(reply).text };
      }),
  };
}
