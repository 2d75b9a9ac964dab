import { z } from "zod";
import type { Prompt } from "./agent/messages.js";
import type { Blueprint, TeamOptions } from "./orchestration/blueprint.js";
import { type ConcurrentOptions, concurrentBlueprint } from "./orchestration/concurrent.js";
import { type GroupChatOptions, groupChatBlueprint } from "./orchestration/group-chat.js";
import { type HandoffOptions, handoffBlueprint } from "./orchestration/handoff.js";
import { type MagenticOptions, magenticBlueprint } from "./orchestration/magentic.js";
import { OrchestrationResult } from "./orchestration/result.js";
import { sequentialBlueprint } from "./orchestration/sequential.js";
import { type Workflow, type WorkflowOptions, workflow } from "./runtime/workflow.js";
import { Callback, CheckedLater, checkOptions, Flag, having, Text, Texts } from "./workflow/arguments.js";

// Orchestrations know graphs but not the runtime. This is where their blueprints become workflows that can run.

type Basics = Pick<WorkflowOptions<never, never>, "name" | "description" | "limits">;

const BASICS = {
  name: CheckedLater,
  description: CheckedLater,
  limits: z.looseObject({}).optional(),
  participants: CheckedLater,
};
const TEAM = { ...BASICS, recall: CheckedLater };
const TURNS = { ...TEAM, maxTurns: CheckedLater };
const Manager = having("with", "an agent, made with agent()").optional();

/** Each participant speaks once, in order, having read what came before. */
export function sequential(options: Basics & TeamOptions): Workflow<Prompt, OrchestrationResult> {
  checkOptions("sequential()", options, TEAM);
  return build(options, sequentialBlueprint(options));
}

/** All participants answer the prompt at once, and their answers are put together. */
export function concurrent<Value>(options: Basics & ConcurrentOptions<Value>): Workflow<Prompt, OrchestrationResult> {
  checkOptions("concurrent()", options, {
    ...BASICS,
    aggregate: z.union([Callback, having("~speaker", "an agent")], "expected a function or an agent").optional(),
    allow: CheckedLater,
  });
  return build(options, concurrentBlueprint(options));
}

/** One agent at a time has the conversation, and either answers the user or hands over to another. */
export function handoff(options: Basics & HandoffOptions): Workflow<Prompt, OrchestrationResult> {
  checkOptions("handoff()", options, {
    ...TURNS,
    routes: z.record(Text, Texts).optional(),
    askUser: Flag.optional(),
    until: Callback.optional(),
  });
  return build(options, handoffBlueprint(options));
}

/** Participants share one conversation, and speak in turn or as a function or a manager picks them. */
export function groupChat(options: Basics & GroupChatOptions): Workflow<Prompt, OrchestrationResult> {
  checkOptions("groupChat()", options, {
    ...TURNS,
    select: Callback.optional(),
    manager: Manager,
    until: Callback.optional(),
  });
  return build(options, groupChatBlueprint(options));
}

/** A manager plans, directs the participants turn by turn, and plans again when they get stuck. */
export function magentic(options: Basics & MagenticOptions): Workflow<string, OrchestrationResult> {
  checkOptions("magentic()", options, {
    ...TURNS,
    manager: Manager,
    reviewPlan: Flag.optional(),
    maxStalls: CheckedLater,
    maxReplans: CheckedLater,
  });
  return build(options, magenticBlueprint(options));
}

function build<In>(
  { name, description, limits }: Basics,
  { start, wire }: Blueprint<In>,
): Workflow<In, OrchestrationResult> {
  // Turns are bounded already, and reaching that bound ends with a result where this one would stall.
  const supersteps = limits?.supersteps ?? Number.MAX_SAFE_INTEGER;
  const builder = workflow({
    name,
    description,
    start,
    output: OrchestrationResult,
    limits: { ...limits, supersteps },
  });
  wire(builder);
  return builder.build();
}
