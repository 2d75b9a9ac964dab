import { CheckedLater, checkOptions, type OptionSchemas, Text } from "../workflow/arguments.js";
import type { Askable, Host } from "../workflow/context.js";
import { executor, STEP_OPTIONS, type StepOptions } from "../workflow/executor.js";
import type { Source, Target } from "../workflow/graph.js";
import { type AgentEvent, RUN_OPTIONS, type RunOptions, runAlone, streamAlone } from "./alone/run.js";
import { type Message, messagesOf, type Prompt, PromptSchema } from "./messages.js";
import type { AgentResult } from "./result.js";
import { traceAgent } from "./tracing.js";

/** Whatever answers a prompt as an agent does. In a graph it takes a prompt and sends its `value`. */
export interface Speaker<Value = string> extends Askable<Prompt, AgentResult<Value>>, Target<Prompt>, Source<Value> {
  readonly id: string;
  readonly description?: string;
  /** Answers outside any workflow, keeping nothing on disk. */
  run(prompt: Prompt, options?: RunOptions): Promise<AgentResult<Value>>;
  stream(prompt: Prompt, options?: RunOptions): AsyncIterable<AgentEvent<Value>>;
  readonly "~speaker": true;
}

export interface SpeakerOptions extends StepOptions {
  name: string;
  /** What it is good for, as told to a model that may choose it. */
  description?: string;
}

export const SPEAKER_OPTIONS: OptionSchemas<SpeakerOptions> = {
  name: CheckedLater,
  description: Text.optional(),
  ...STEP_OPTIONS,
};

export function speaker<Value>(
  { name, description, timeout, retry }: SpeakerOptions,
  answer: (messages: Message[], host: Host) => Promise<AgentResult<Value>>,
): Speaker<Value> {
  const askable: Askable<Prompt, AgentResult<Value>> = {
    name,
    "~ask": (prompt, host) => traceAgent(name, () => answer(messagesOf(prompt), host)),
  };
  const node = executor({
    id: name,
    input: PromptSchema,
    timeout,
    retry,
    run: async (prompt, ctx): Promise<unknown> => (await ctx.ask(askable, prompt)).value,
  }) as Pick<Speaker<Value>, "id" | "~target" | "~source">;
  return {
    ...askable,
    ...node,
    description,
    async run(prompt, options = {}) {
      checkOptions("run()", options, RUN_OPTIONS);
      return runAlone(askable, prompt, options);
    },
    stream(prompt, options = {}) {
      checkOptions("stream()", options, RUN_OPTIONS);
      return streamAlone(askable, prompt, options);
    },
    "~speaker": true,
  };
}
