import type { Speaker } from "../agent/speaker.js";
import type { GraphBuilder } from "../workflow/builder.js";
import { CountersignError } from "../workflow/errors.js";
import type { Target } from "../workflow/graph.js";
import { USER } from "./conversation.js";
import type { OrchestrationResult } from "./result.js";

/** An orchestration's nodes and edges, for any builder. */
export interface Blueprint<In> {
  start: Target<In>;
  wire(graph: GraphBuilder<In, OrchestrationResult>): void;
}

export interface TeamOptions<Participant = Speaker<unknown>> {
  name: string;
  participants: readonly Participant[];
  /** How many of the latest messages an agent reads, beside the prompt. Default: 50. */
  recall?: number;
}

export const DEFAULT_RECALL = 50;

/** The speakers of a prompt. An agent with one of these names could pass for them. */
const RESERVED = [USER, "assistant", "system"];

export function refuse({ name }: { name: string }, problem: string): never {
  throw new CountersignError("bad-graph", `The workflow "${name}" cannot be built: ${problem}.`);
}

/** `leader` is an agent that speaks in the conversation without being a participant. */
export function checkTeam(team: TeamOptions, leader?: { name: string }): void {
  if (!team.participants?.length) refuse(team, "it needs at least one participant");
  if (!team.participants.every((each) => each?.["~speaker"])) {
    refuse(team, "each participant must be an agent, or a workflow wrapped in agentFrom()");
  }
  const seen = new Set<string>();
  for (const { name } of leader ? [...team.participants, leader] : team.participants) {
    if (RESERVED.includes(name)) refuse(team, `an agent cannot be named "${name}"`);
    if (seen.has(name)) refuse(team, `two agents are named "${name}"`);
    seen.add(name);
  }
  checkBounds(team, 1, { recall: team.recall ?? DEFAULT_RECALL });
}

export function checkBounds(team: { name: string }, least: number, bounds: Record<string, number>): void {
  for (const [option, bound] of Object.entries(bounds)) {
    if (!Number.isInteger(bound) || bound < least) refuse(team, `${option} must be a whole number, ${least} or more`);
  }
}

/** Who there is to choose from, as told to a manager. */
export function roster(participants: readonly Speaker<unknown>[]): string {
  return participants.map(({ name, description }) => `- ${name}${description ? `: ${description}` : ""}`).join("\n");
}
