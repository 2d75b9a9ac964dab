import { type Message, messagesOf, type Prompt } from "../agent/messages.js";
import type { AgentResult } from "../agent/result.js";
import type { Context, StateBag } from "../workflow/context.js";
import type { Ending, OrchestrationResult, Utterance } from "./result.js";

export const USER = "user";

/** `work` is the turn as its speaker remembers it, tool calls included. Nobody else reads it. */
type Entry = Utterance & { work?: Message[] };

/** What has been said in one run. Each entry has a state key of its own, so a turn stores and copies only itself. */
export class Conversation {
  readonly #state: StateBag;

  constructor({ state }: Pick<Context, "state">) {
    this.#state = state;
  }

  open(prompt: Prompt): void {
    const said = messagesOf(prompt).filter(({ role, content }) => role !== "tool" && content !== "");
    this.#state.set(
      "prompt",
      said.map(({ role, content }) => ({ speaker: role, text: content })),
    );
  }

  add(entry: Entry): void {
    const length = this.#length;
    this.#state.set(`said-${length}`, entry);
    this.#state.set("length", length + 1);
  }

  /** The prompt and the latest `recall` entries. A `reader` finds its own turns among them as its own. */
  messages(recall: number, reader?: string): Message[] {
    const skipped = Math.max(0, this.#length - recall);
    const render = ({ speaker, text, work }: Entry): Message[] => {
      if (speaker === USER) return [{ role: "user", content: text }];
      if (speaker === reader) return work ?? [{ role: "assistant", content: text }];
      return [{ role: "user", content: `[${speaker}] ${text}` }];
    };
    const gap: Message[] = skipped > 0 ? [{ role: "user", content: `(Earlier messages left out: ${skipped}.)` }] : [];
    const messages = [...this.#prompt.flatMap(render), ...gap, ...this.#entriesFrom(skipped).flatMap(render)];
    // A model whose own words come last would take them for an answer that it has to finish.
    return messages.at(-1)?.role === "user" ? messages : [...messages, { role: "user", content: "Go on." }];
  }

  transcript(): Utterance[] {
    return [...this.#prompt, ...this.#entriesFrom(0)].map(({ speaker, text }) => ({ speaker, text }));
  }

  /** Its text is the last thing that an agent said. */
  result(ended: Ending): OrchestrationResult {
    const text = this.#entriesFrom(0).findLast(({ speaker }) => speaker !== USER)?.text ?? "";
    return { text, ended, transcript: this.transcript() };
  }

  get #length(): number {
    return this.#state.get<number>("length") ?? 0;
  }

  get #prompt(): Utterance[] {
    return this.#state.get<Utterance[]>("prompt") ?? [];
  }

  #entriesFrom(first: number): Entry[] {
    return Array.from(
      { length: this.#length - first },
      (_, index) => this.#state.get(`said-${first + index}`) as Entry,
    );
  }
}

/** An agent's turn as an entry. With its tool calls kept, it knows later what it has already done. */
export function entryOf(speaker: string, { text, session }: AgentResult<unknown>): Entry {
  const work = session.slice(session.findLastIndex(({ role }) => role === "user") + 1);
  return work.length > 1 ? { speaker, text, work } : { speaker, text };
}
