import { z } from "zod";
import { AnyModel, CheckedLater, checkOptions, having, Schema, Text } from "../workflow/arguments.js";
import { CountersignError } from "../workflow/errors.js";
import { briefing, recordTurn } from "./context.js";
import { Loop, type LoopSettings } from "./loop.js";
import { messagesOf } from "./messages.js";
import { type ContextProvider, layeredOnce, type Middleware, type Turn } from "./middleware.js";
import type { Model } from "./model.js";
import type { AgentResult } from "./result.js";
import { shapeOf } from "./shape.js";
import { SPEAKER_OPTIONS, type Speaker, type SpeakerOptions, speaker } from "./speaker.js";
import { type AgentTool, byName, withToolbox } from "./tools/toolbox.js";

export interface AgentOptions<Value = string> extends SpeakerOptions {
  instructions: string;
  /** Default: the run's model, or else the one that the environment describes. */
  model?: Model;
  tools?: readonly AgentTool[];
  /** Makes the answer structured. One that does not fit gets one repair attempt. */
  output?: z.ZodType<Value>;
  context?: readonly ContextProvider[];
  middleware?: readonly Middleware[];
  temperature?: number;
  maxOutputTokens?: number;
  /** Model calls in one turn. Default: 10. */
  maxRounds?: number;
  /** Rounds in a row in which every tool call fails. Default: 3. */
  maxToolErrors?: number;
}

const AnyMiddleware = z.custom(
  (given) => ["run", "model", "tool"].some((layer) => layer in Object(given)),
  "expected an object with `run`, `model` or `tool`",
);

const AGENT_OPTIONS = {
  ...SPEAKER_OPTIONS,
  instructions: Text.optional(),
  model: AnyModel.optional(),
  tools: z.array(having("kind", "a tool")).optional(),
  output: Schema.optional(),
  context: z.array(having("provide", "a context provider, with `provide`")).optional(),
  middleware: z.array(AnyMiddleware).optional(),
  temperature: z.number().optional(),
  maxOutputTokens: z.number().optional(),
  maxRounds: CheckedLater,
  maxToolErrors: CheckedLater,
};

export interface Agent<Value = string> extends Speaker<Value> {
  /** A new agent. Instructions, tools, context and middleware are added to this one's; the rest replaces it. */
  with<Next = Value>(changes: Partial<AgentOptions<Next>>): Agent<NoInfer<Next>>;
}

export function agent<Value = string>(options: AgentOptions<Value>): Agent<NoInfer<Value>> {
  const settings = checkedSettings(options);
  const { name, instructions, tools = [], context = [], middleware = [] } = options;
  const layers = middleware.map((each) => each.run?.bind(each));

  const answering = speaker(options, async (messages, host) => {
    async function take(turn: Turn): Promise<AgentResult<unknown>> {
      const opening = await briefing(instructions, context, turn, host);
      const result = await withToolbox(tools, host, (toolbox) =>
        new Loop(settings, toolbox, host).run(opening, messagesOf(turn.messages)),
      );
      await recordTurn(context, result, host);
      return result;
    }
    return (await layeredOnce(layers, take, { agent: name, messages })) as AgentResult<Value>;
  });

  return {
    ...answering,
    with<Next>(changes: Partial<AgentOptions<Next>>) {
      checkOptions("with()", changes, AGENT_OPTIONS);
      return agent({
        ...(options as AgentOptions<never>),
        ...changes,
        instructions: [instructions, changes.instructions].filter(Boolean).join("\n\n"),
        tools: [...tools, ...(changes.tools ?? [])],
        context: [...context, ...(changes.context ?? [])],
        middleware: [...middleware, ...(changes.middleware ?? [])],
      });
    },
  };
}

function checkedSettings(options: AgentOptions<unknown>): LoopSettings {
  checkOptions("agent()", options, AGENT_OPTIONS);
  const { name, instructions, tools = [], middleware = [], output, maxRounds = 10, maxToolErrors = 3 } = options;
  if (!name || typeof instructions !== "string") {
    throw new CountersignError("bad-agent", "An agent needs a name and instructions.");
  }
  for (const [option, bound] of Object.entries({ maxRounds, maxToolErrors })) {
    if (Number.isInteger(bound) && bound >= 1) continue;
    throw new CountersignError("bad-agent", `The ${option} of "${name}" must be a whole number, 1 or more.`);
  }
  byName(tools.filter((each) => each.kind !== "hosted"));
  return {
    ...options,
    middleware,
    maxRounds,
    maxToolErrors,
    output: output && shapeOf(output, `The output of "${name}"`),
  };
}
