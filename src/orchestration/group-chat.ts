import { z } from "zod";
import type { Agent } from "../agent/agent.js";
import type { Prompt } from "../agent/messages.js";
import type { Context } from "../workflow/context.js";
import { executor } from "../workflow/executor.js";
import {
  type Blueprint,
  checkBounds,
  checkTeam,
  DEFAULT_RECALL,
  refuse,
  roster,
  type TeamOptions,
} from "./blueprint.js";
import { Conversation } from "./conversation.js";
import { Floor, passFloor, seat, start, stepOptionsOf, type Until } from "./nodes.js";
import type { Utterance } from "./result.js";

export interface GroupChatOptions extends TeamOptions {
  /** Names the next speaker. With neither this nor a `manager`, participants take turns in their order. */
  select?: (transcript: Utterance[]) => string | Promise<string>;
  /** Picks each speaker, and ends the chat when the task is done. */
  manager?: Agent<unknown>;
  until?: Until;
  /** Participants' turns. Default: 10. */
  maxTurns?: number;
}

type Choose = (turns: number, ctx: Context) => Promise<Floor>;

export function groupChatBlueprint(options: GroupChatOptions): Blueprint<Prompt> {
  const { participants, select, manager, until, maxTurns = 10, recall } = options;
  checkTeam(options, manager);
  checkBounds(options, 1, { maxTurns });
  if (select && manager) refuse(options, "it takes either `select` or a `manager`, not both");

  const byRule: Choose = async (turns, ctx) => {
    if (turns >= maxTurns) return { turns, ended: "max-turns" };
    if (select) return { turns, next: await select(new Conversation(ctx).transcript()) };
    return { turns, next: participants[turns % participants.length]?.name };
  };
  const choose = manager ? byManager(manager, maxTurns, options) : byRule;

  const chair = executor({
    id: "next-speaker",
    input: Floor,
    ...(manager && stepOptionsOf(manager)),
    async run({ turns }, ctx): Promise<Floor> {
      if (turns > 0 && (await until?.(new Conversation(ctx).transcript()))) return { turns, ended: "until" };
      return choose(turns, ctx);
    },
  });

  return {
    start,
    wire(graph) {
      const seats = participants.map((each) => seat(each, recall));
      passFloor(graph.edge(start, chair), chair, seats);
      for (const node of seats) graph.edge(node, chair);
    },
  };
}

function byManager(manager: Agent<unknown>, maxTurns: number, options: TeamOptions): Choose {
  const { participants, recall = DEFAULT_RECALL } = options;
  const chooser = manager.with({
    instructions: `You lead a conversation between:\n${roster(participants)}`,
    output: z.object({
      next: z
        .enum(participants.map(({ name }) => name))
        .nullable()
        .describe("Who speaks next, or null if the task is done."),
      message: z.string().describe("What they should do or, if the task is done, the final answer in full."),
    }),
  });

  return async (turns, ctx) => {
    const conversation = new Conversation(ctx);
    const { next, message } = (await ctx.ask(chooser, [...conversation.messages(recall), "Who speaks next?"])).value;
    // The manager has seen the last turn, so a chat that is done just at its bound counts as done.
    if (next && turns >= maxTurns) return { turns, ended: "max-turns" };
    if (message.trim()) conversation.add({ speaker: manager.name, text: next ? `${next}: ${message}` : message });
    return next ? { turns, next } : { turns, ended: "done" };
  };
}
