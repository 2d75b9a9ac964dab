import { z } from "zod";
import { Callback, checkArgument, checkOptions } from "../workflow/arguments.js";
import { type Askable, Asked } from "../workflow/context.js";
import type { Json } from "../workflow/json.js";
import type { Message } from "./messages.js";
import type { AgentResult } from "./result.js";
import { shapeOf } from "./shape.js";
import { SPEAKER_OPTIONS, type Speaker, type SpeakerOptions, speaker } from "./speaker.js";
import { checkedBasics, resultOf, TOOL_BASICS, type Tool, type ToolBasics, toolName } from "./tools/tool.js";

/** An agent, or a workflow, which also has a schema for its input. */
type Delegate<In, Out> = Askable<In, Out> & { description?: string; input?: z.ZodType };

type ToolFromOptions<In> = Partial<ToolBasics<In>> & Pick<ToolBasics<In>, "needsApproval">;

/** Lets a model hand work to an agent or a workflow. Reviews inside it pause the run as usual. */
export function toolFrom<In>(delegate: Delegate<In, unknown>, options: ToolFromOptions<NoInfer<In>>): Tool {
  checkArgument("toolFrom()", "delegate", delegate, Asked);
  checkOptions("toolFrom()", options, TOOL_BASICS);
  const { name = toolName(delegate.name), description = delegate.description ?? `Asks ${delegate.name}.` } = options;
  const input = delegate.input ?? z.string().describe("The task, with everything needed to do it.");
  return {
    ...checkedBasics({ ...options, name, description }),
    // A workflow parses its own input, and a transform must not apply twice.
    input: shapeOf(input, `The input of the tool "${name}"`, { parsed: false }),
    // The delegate records its own effects, and may pause, which one effect cannot.
    isEffect: false,
    async run(args, host) {
      const answer = await host.ask(delegate, args as In);
      if ("~speaker" in delegate) return resultOf((answer as AgentResult<Json>).value);
      return resultOf(Array.isArray(answer) && answer.length === 1 ? answer[0] : answer);
    },
  };
}

interface AgentFromOptions<In> extends Partial<SpeakerOptions> {
  /** Makes the workflow's input. Default: the text of the last user message. */
  input?: (messages: Message[]) => In;
}

/** Lets a workflow stand where an agent is expected. Its outputs, as text, are the answer. */
export function agentFrom<In>(workflow: Delegate<In, unknown[]>, options: AgentFromOptions<NoInfer<In>> = {}): Speaker {
  checkArgument("agentFrom()", "workflow", workflow, Asked);
  checkOptions("agentFrom()", options, { ...SPEAKER_OPTIONS, input: Callback.optional() });
  const { name = workflow.name, description = workflow.description, input = lastUserText } = options;
  return speaker({ ...options, name, description }, async (messages, host) => {
    const outputs = await host.ask(workflow, input(messages) as In);
    const text = outputs.map((output) => resultOf(output).content).join("\n\n");
    const session: Message[] = [...messages, { role: "assistant", content: text }];
    return { text, value: text, session, usage: { inputTokens: 0, outputTokens: 0 }, sources: [], calls: [] };
  });
}

function lastUserText(messages: Message[]): string | undefined {
  return messages.findLast(({ role }) => role === "user")?.content;
}
