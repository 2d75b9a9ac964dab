import { z } from "zod";
import type { Agent } from "../agent/agent.js";
import type { AssistantMessage, Prompt } from "../agent/messages.js";
import type { AgentResult } from "../agent/result.js";
import { type Tool, tool, toolName } from "../agent/tools/tool.js";
import { question } from "../review/question.js";
import { type Executor, executor } from "../workflow/executor.js";
import { type Blueprint, checkBounds, checkTeam, DEFAULT_RECALL, refuse, type TeamOptions } from "./blueprint.js";
import { Conversation, entryOf, USER } from "./conversation.js";
import { Floor, passFloor, start, stepOptionsOf, type Until } from "./nodes.js";

export interface HandoffOptions extends TeamOptions<Agent> {
  /** By name, to whom each agent may hand over. Default: each to every other. The first participant begins. */
  routes?: Record<string, readonly string[]>;
  /** Whether an answer goes back to the requester for a reply. Default: true. Otherwise it ends the conversation. */
  askUser?: boolean;
  until?: Until;
  /** Agents' turns since the user last spoke. Default: 10. */
  maxTurns?: number;
}

const reply = question({
  name: "reply",
  answer: z.object({ reply: z.string().optional().describe("Leave it empty to end the conversation") }),
});

export function handoffBlueprint(options: HandoffOptions): Blueprint<Prompt> {
  const { participants, askUser = true, until, maxTurns = 10, recall = DEFAULT_RECALL } = options;
  checkTeam(options);
  checkBounds(options, 1, { maxTurns });
  const routes = checkedRoutes(options);

  function seatOf(participant: Agent, colleagues: Agent[]): Executor<Floor, Floor> {
    const { name } = participant;
    const equipped = participant.with({ tools: colleagues.map(handoffTool) });
    return executor({
      id: name,
      input: Floor,
      ...stepOptionsOf(participant),
      async run(floor, ctx): Promise<Floor> {
        const conversation = new Conversation(ctx);
        const answer = await ctx.ask(equipped, conversation.messages(recall, name));
        const next = colleagues.find((each) => handoffName(each) === answer.endedBy?.tool)?.name;
        conversation.add({ ...entryOf(name, answer), text: next ? partingWords(answer) : answer.text });

        const turns = floor.turns + 1;
        if (await until?.(conversation.transcript())) return { turns, ended: "until" };
        if (next) return turns < maxTurns ? { turns, next } : { turns, ended: "max-turns" };
        if (!askUser) return { turns, ended: "done" };
        ctx.state.set("answer", { speaker: name, text: answer.text });
        return { turns, next: USER };
      },
    });
  }

  const user = executor({
    id: USER,
    input: Floor,
    async run({ turns }, ctx): Promise<Floor> {
      const { speaker, text: body } = ctx.state.get("answer") as { speaker: string; text: string };
      const text = (await ctx.ask(reply, { title: `${speaker} says`, body })).value.reply?.trim();
      if (!text) return { turns, ended: "user" };
      const conversation = new Conversation(ctx);
      conversation.add({ speaker: USER, text });
      return (await until?.(conversation.transcript())) ? { turns, ended: "until" } : { turns: 0, next: speaker };
    },
  });

  return {
    start,
    wire(graph) {
      const seats = new Map(participants.map((each) => [each, seatOf(each, routes.get(each) ?? [])]));
      const nodeOf = (participant: Agent): Executor<Floor, Floor> => seats.get(participant) as Executor<Floor, Floor>;
      graph.edge(start, nodeOf(participants[0] as Agent));
      for (const [from, to] of routes) passFloor(graph, nodeOf(from), [...to.map(nodeOf), ...(askUser ? [user] : [])]);
      if (askUser) passFloor(graph, user, [...seats.values()]);
    },
  };
}

function checkedRoutes(options: HandoffOptions): Map<Agent, Agent[]> {
  const { participants, routes } = options;
  const plain = participants.find((each) => !each.with);
  if (plain) refuse(options, `"${plain.name}" takes no tools, so it cannot hand over: use toolFrom() in an agent`);
  if (!routes) return new Map(participants.map((from) => [from, participants.filter((to) => to !== from)]));

  const byName = new Map(participants.map((each) => [each.name, each]));
  const named = (name: string): Agent => byName.get(name) ?? refuse(options, `the route's "${name}" is no participant`);
  const checked = new Map(participants.map((from): [Agent, Agent[]] => [from, []]));
  for (const [from, to] of Object.entries(routes)) checked.set(named(from), to.map(named));

  // The user's node leads to everyone, so the graph's own check would miss an agent that nobody can hand over to.
  const reached = new Set(participants.slice(0, 1));
  for (const from of reached) for (const to of checked.get(from) ?? []) reached.add(to);
  const stranded = participants.find((each) => !reached.has(each));
  return stranded ? refuse(options, `no route leads to "${stranded.name}"`) : checked;
}

function handoffName({ name }: Agent): string {
  return toolName(`handoff_to_${name}`);
}

function handoffTool(colleague: Agent): Tool {
  return tool({
    name: handoffName(colleague),
    description: `Hands the conversation over to ${colleague.name}. ${colleague.description ?? ""}`.trim(),
    input: z.object({ note: z.string().optional().describe("What they need to know or do.") }),
    needsApproval: false,
    endsTurn: true,
    run: ({ note }) => `Over to ${colleague.name}.${note ? ` ${note}` : ""}`,
  });
}

/** What an agent wrote beside the call belongs to the conversation too. */
function partingWords({ session, text }: AgentResult): string {
  const call = session.findLast((message) => (message as AssistantMessage).toolCalls?.length);
  return [call?.content, text].filter(Boolean).join("\n\n");
}
