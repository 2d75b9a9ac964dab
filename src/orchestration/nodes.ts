import { z } from "zod";
import { type Prompt, PromptSchema } from "../agent/messages.js";
import type { Speaker } from "../agent/speaker.js";
import type { GraphBuilder } from "../workflow/builder.js";
import { type Executor, executor, type StepOptions } from "../workflow/executor.js";
import type { ExecutorNode, Source, Target } from "../workflow/graph.js";
import { DEFAULT_RECALL } from "./blueprint.js";
import { Conversation, entryOf } from "./conversation.js";
import { Ending, type OrchestrationResult, type Utterance } from "./result.js";

/** What is said lives in the run's state. Along the edges travels only the count of turns, and what comes next. */
export const Floor = z.object({ turns: z.int(), next: z.string().optional(), ended: Ending.optional() });
export type Floor = z.output<typeof Floor>;

/** Ends a conversation early. The transcript starts with the prompt. */
export type Until = (transcript: Utterance[]) => boolean | Promise<boolean>;

export const start: Executor<Prompt, Floor> = executor({
  id: "start",
  input: PromptSchema,
  run(prompt, ctx): Floor {
    new Conversation(ctx).open(prompt);
    return { turns: 0 };
  },
});

export const end: Executor<Floor, OrchestrationResult> = executor({
  id: "end",
  input: Floor,
  run: ({ ended = "done" }, ctx) => new Conversation(ctx).result(ended),
});

/** A participant's node: it reads the conversation and adds to it. */
export function seat(participant: Speaker<unknown>, recall = DEFAULT_RECALL): Executor<Floor, Floor> {
  const { name } = participant;
  return executor({
    id: name,
    input: Floor,
    ...stepOptionsOf(participant),
    async run({ turns }, ctx): Promise<Floor> {
      const conversation = new Conversation(ctx);
      conversation.add(entryOf(name, await ctx.ask(participant, conversation.messages(recall, name))));
      return { turns: turns + 1 };
    },
  });
}

/** Leads from a node to the one of `targets` that it names as `next`, or to `ending` once it has `ended`. */
export function passFloor<In>(
  graph: GraphBuilder<In, OrchestrationResult>,
  from: Source<Floor>,
  targets: readonly (Target<Floor> & { id: string })[],
  ending: Target<Floor> = end,
): void {
  graph.fanOut(from, [...targets, ending], {
    select: ({ next, ended }) => (ended ? [ending] : [targets.find(({ id }) => id === next) ?? gone(next)]),
  });
}

/** An agent's own timeout and retries, for a node that asks it. */
export function stepOptionsOf(speaker: Speaker<unknown>): StepOptions {
  const { timeoutMs, attempts, backoffMs } = speaker["~target"].node as ExecutorNode;
  return { timeout: timeoutMs, retry: attempts === undefined ? undefined : { attempts, backoff: backoffMs } };
}

function gone(name: string | undefined): never {
  throw new Error(`"${name}" is not one of the participants`);
}
