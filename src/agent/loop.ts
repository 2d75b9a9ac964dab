import type { Host } from "../workflow/context.js";
import { StepError } from "../workflow/errors.js";
import type { Json } from "../workflow/json.js";
import { type Message, messagesOf, type ToolMessage } from "./messages.js";
import type { Middleware } from "./middleware.js";
import type { Citation, Model, ModelReply, ModelRequest } from "./model.js";
import { callModel } from "./model-call.js";
import type { AgentResult } from "./result.js";
import type { Reading, Shape } from "./shape.js";
import { type Answered, callTools } from "./tools/round.js";
import type { Toolbox } from "./tools/toolbox.js";

export interface LoopSettings {
  name: string;
  model?: Model;
  middleware: readonly Middleware[];
  output?: Shape;
  temperature?: number;
  maxOutputTokens?: number;
  maxRounds: number;
  maxToolErrors: number;
}

/** One turn: the model and its tools alternate until there is an answer. */
export class Loop {
  readonly #settings: LoopSettings;
  readonly #toolbox: Toolbox;
  readonly #host: Host;
  readonly #replies: ModelReply[] = [];
  readonly #calls: AgentResult["calls"] = [];

  constructor(settings: LoopSettings, toolbox: Toolbox, host: Host) {
    this.#settings = settings;
    this.#toolbox = toolbox;
    this.#host = host;
  }

  async run(briefing: Message[], prompt: Message[]): Promise<AgentResult<Json>> {
    const { name, middleware, maxToolErrors } = this.#settings;
    const { tools } = this.#toolbox;
    const caller = { agent: name, tools, middleware };
    const messages = [...prompt];
    let approval: Host | undefined;
    let failedRounds = 0;

    for (let round = 1; ; round++) {
      const { reply, answer } = await this.#round(round, [...briefing, ...messages], approval);
      if (answer) {
        const final = answer.ok
          ? { text: reply.text, ...answer }
          : await this.#repair([...briefing, ...messages], reply, answer);
        return this.#result(messages, final);
      }

      const answered = await callTools(reply.toolCalls, caller, this.#host.within(`round-${round}`));
      messages.push(assistantMessage(reply), ...answered.map(toolMessage));
      for (const each of answered)
        if (each.kind === "done")
          this.#calls.push({ tool: each.call.name, arguments: each.arguments, result: each.content });
      approval = answered.find(({ kind }) => kind === "approved")?.host;

      // An approved hosted call is made by the next model call, so the turn cannot end before it.
      const ending = answered.find(({ kind, call }) => kind === "done" && tools.get(call.name)?.endsTurn);
      if (ending?.kind === "done" && !approval) {
        const endedBy = { tool: ending.call.name, arguments: ending.arguments };
        const value = await this.#host.remember("value", () => this.#valueOf(ending.content));
        return { ...this.#result(messages, { text: ending.content, value }), endedBy };
      }

      failedRounds = answered.every(({ kind }) => kind === "failed") ? failedRounds + 1 : 0;
      if (failedRounds >= maxToolErrors) {
        const message = `The tool calls of "${name}" failed in ${failedRounds} rounds running. Check its tools, then retry.`;
        throw new StepError("tool-errors", message);
      }
    }
  }

  /** A reply that calls no tool comes with its reading. */
  async #round(round: number, messages: Message[], approval?: Host): Promise<{ reply: ModelReply; answer?: Reading }> {
    const { name, maxRounds } = this.#settings;
    const remembered = await this.#host.remember(`round-${round}`, async () => {
      const reply = await callModel(this.#request(messages, this.#toolbox), this.#settings, this.#host, approval);
      if (reply.toolCalls.length === 0) return { reply, answer: await this.#read(reply.text) };
      if (round < maxRounds) return { reply };
      const message = `"${name}" was still calling tools after ${maxRounds} rounds. Retry, or raise its maxRounds.`;
      throw new StepError("too-many-rounds", message);
    });
    this.#replies.push(remembered.reply);
    return remembered;
  }

  /** One more try, without tools. Neither the bad answer nor the complaint enters the session. */
  async #repair(messages: Message[], bad: ModelReply, { problem }: { problem: string }): Promise<Final> {
    const schema = JSON.stringify(this.#settings.output?.jsonSchema);
    const complaint = `That answer is not valid: ${problem}. Answer again with only JSON that follows this schema: ${schema}`;
    const asked: Message[] = [...messages, assistantMessage(bad), { role: "user", content: complaint }];
    const { reply, value } = await this.#host.remember("repair", async () => {
      const reply = await callModel(this.#request(asked, NO_TOOLS), this.#settings, this.#host);
      return { reply, value: await this.#valueOf(reply.text) };
    });
    this.#replies.push(reply);
    return { text: reply.text, value };
  }

  async #read(text: string): Promise<Reading> {
    return this.#settings.output?.read(text) ?? { ok: true, value: null };
  }

  async #valueOf(text: string): Promise<Json> {
    const reading = await this.#read(text);
    if (reading.ok) return reading.value;
    const message = `The answer of "${this.#settings.name}" does not fit its output schema. Retry, or use a stronger model.`;
    throw new StepError("bad-output", message, { cause: new Error(reading.problem) });
  }

  #request(messages: Message[], { tools, hosted }: Toolbox): ModelRequest {
    const { name: agent, output, temperature, maxOutputTokens } = this.#settings;
    return {
      agent,
      messages,
      tools: [...tools.values()].map(({ name, description, input }) => ({
        name,
        description,
        parameters: input.jsonSchema,
      })),
      hostedTools: hosted,
      output: output?.jsonSchema,
      temperature,
      maxOutputTokens,
    };
  }

  #result(messages: Message[], { text, value }: Final): AgentResult<Json> {
    const total = (kind: "inputTokens" | "outputTokens"): number =>
      this.#replies.reduce((sum, { usage }) => sum + usage[kind], 0);
    return {
      text,
      value: this.#settings.output ? value : text,
      session: messagesOf([...messages, { role: "assistant", content: text }]),
      usage: { inputTokens: total("inputTokens"), outputTokens: total("outputTokens") },
      sources: distinct(this.#replies.flatMap(({ sources = [] }) => sources)),
      calls: this.#calls,
    };
  }
}

type Final = { text: string; value: Json };

const NO_TOOLS: Toolbox = { tools: new Map(), hosted: [] };

function assistantMessage({ text, toolCalls, items }: ModelReply): Message {
  return { role: "assistant", content: text, toolCalls, ...(items && { items }) };
}

function toolMessage({ kind, call, content }: Answered): ToolMessage {
  return { role: "tool", callId: call.id, content, ...(call.server ? { approved: kind === "approved" } : {}) };
}

function distinct(sources: Citation[]): Citation[] {
  const seen = new Set<string>();
  return sources.filter(({ title, url = title }) => !seen.has(url) && seen.add(url));
}
