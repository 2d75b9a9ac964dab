import { z } from "zod";
import { unlessAborted } from "../agent/abort.js";
import type { Citation, Finish, Model, ModelReply, ModelRequest } from "../agent/model.js";
import { Callback, checkArgument, List } from "../workflow/arguments.js";
import { CountersignError } from "../workflow/errors.js";

export type ScriptedReply =
  | string
  | Error
  | {
      text?: string;
      /** A structured answer. */
      value?: unknown;
      /** Arguments given as a string are passed on as they are, valid or not. */
      toolCalls?: { name: string; arguments?: unknown; server?: string }[];
      finish?: Finish;
      sources?: Citation[];
      /** Default: one token a word. */
      usage?: { inputTokens: number; outputTokens: number };
    };

/** A promise holds the reply back until it settles. */
type Pending = ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel extends Model {
  /** Everything it was asked, oldest first. */
  readonly requests: ModelRequest[];
}

/** A model that answers from a list, in order, or from a function. As a run's model it answers for every agent. */
export function scriptedModel(script: readonly Pending[] | ((request: ModelRequest) => Pending)): ScriptedModel {
  checkArgument("scriptedModel()", "script", script, z.union([List, Callback], "expected a list or a function"));
  const requests: ModelRequest[] = [];
  return {
    standsInForAll: true,
    requests,
    async respond(request, { signal, onText }) {
      const turn = requests.push(structuredClone(request));
      const pending = typeof script === "function" ? script(request) : script[turn - 1];
      const scripted = await unlessAborted(pending, signal);
      if (scripted === undefined) {
        throw new CountersignError("script-ended", `The scripted model has no reply for call ${turn}.`);
      }
      if (scripted instanceof Error) throw scripted;
      const reply = replyOf(typeof scripted === "string" ? { text: scripted } : scripted, request);
      for (const word of words(reply.text)) onText(word);
      return reply;
    },
  };
}

function replyOf(scripted: Exclude<ScriptedReply, string | Error>, { messages }: ModelRequest): ModelReply {
  const { value, text = JSON.stringify(value) ?? "", toolCalls = [], finish = "complete", sources, usage } = scripted;
  const inputTokens = messages.reduce((sum, { content }) => sum + words(content).length, 0);
  return {
    text,
    toolCalls: toolCalls.map(({ arguments: given = {}, ...call }, index) => ({
      ...call,
      id: `call_${messages.length}_${index}`,
      arguments: typeof given === "string" ? given : JSON.stringify(given),
    })),
    finish,
    sources,
    usage: { model: "scripted", inputTokens, outputTokens: words(text).length, ...usage },
  };
}

function words(text: string): string[] {
  return text.match(/\S+\s*|\s+/g) ?? [];
}
