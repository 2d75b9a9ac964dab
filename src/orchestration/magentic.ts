import { z } from "zod";
import type { Agent } from "../agent/agent.js";
import { humanReview } from "../review/human-review.js";
import type { Context } from "../workflow/context.js";
import { executor } from "../workflow/executor.js";
import { type Blueprint, checkBounds, checkTeam, DEFAULT_RECALL, refuse, type TeamOptions } from "./blueprint.js";
import { Conversation } from "./conversation.js";
import { describePlan, Manager, Plan, planView } from "./magentic-manager.js";
import { Floor, passFloor, seat, stepOptionsOf } from "./nodes.js";

export interface MagenticOptions extends TeamOptions {
  /** Plans, assesses each turn, picks who works next and writes the final answer. */
  manager: Agent;
  /** Puts each plan before a person, who can approve, revise or reject it. */
  reviewPlan?: boolean;
  /** Participants' turns, over all plans. Default: 20. */
  maxTurns?: number;
  /** Turns without progress that a plan is allowed. Each turn with progress takes one back. Default: 3. */
  maxStalls?: number;
  /** New plans after getting stuck. Default: 2. */
  maxReplans?: number;
}

type Tally = { stalls: number; replans: number };

const Task = z.string().trim().min(1).describe("The task, with everything needed to do it");

export function magenticBlueprint(options: MagenticOptions): Blueprint<string> {
  const { participants, maxTurns = 20, maxStalls = 3, maxReplans = 2, recall = DEFAULT_RECALL } = options;
  if (!options.manager) refuse(options, "it needs a manager");
  checkTeam(options, options.manager);
  checkBounds(options, 1, { maxTurns });
  checkBounds(options, 0, { maxStalls, maxReplans });
  const manager = new Manager(options.manager, participants, recall);
  const step = stepOptionsOf(options.manager);
  const say = (text: string, ctx: Context): void => new Conversation(ctx).add({ speaker: options.manager.name, text });

  const plan = executor({
    id: "plan",
    input: Task,
    ...step,
    run(task, ctx): Promise<Plan> {
      new Conversation(ctx).open(task);
      return manager.plan({ task, feedback: [], turns: 0 }, ctx);
    },
  });

  const review = humanReview({ id: "review-plan", subject: Plan, show: planView });

  const revise = executor({
    id: "revise-plan",
    input: review.revised,
    ...step,
    run: ({ request: { subject }, feedback }, ctx) =>
      manager.plan({ ...subject, feedback: [...subject.feedback, feedback] }, ctx),
  });

  const adopt = executor({
    id: "adopt-plan",
    input: z.union([Plan, review.approved]),
    run(given, ctx): Floor {
      const adopted = "request" in given ? given.request.subject : given;
      ctx.state.set("plan", adopted);
      say(`The plan:\n\n${describePlan(adopted)}`, ctx);
      return { turns: adopted.turns };
    },
  });

  const assess = executor({
    id: "assess",
    input: Floor,
    ...step,
    async run({ turns }, ctx): Promise<Floor> {
      const current = ctx.state.get("plan") as Plan;
      const ledger = await manager.assess(current, ctx);
      if (ledger.done) return { turns, ended: "done" };
      if (turns >= maxTurns) return { turns, ended: "max-turns" };

      const { stalls: before, replans } = ctx.state.own.get<Tally>("tally") ?? { stalls: 0, replans: 0 };
      // A plan that has had no turn yet is not to blame for the one before it.
      const stuck = turns > current.turns && (!ledger.progressing || ledger.looping);
      const stalls = stuck ? before + 1 : Math.max(0, before - 1);
      if (stalls <= maxStalls) {
        ctx.state.own.set("tally", { stalls, replans });
        say(`${ledger.next}: ${ledger.instruction}`, ctx);
        return { turns, next: ledger.next as string };
      }
      if (replans >= maxReplans) return { turns, ended: "no-progress" };
      ctx.state.own.set("tally", { stalls: 0, replans: replans + 1 });
      ctx.state.set("setback", ledger.assessment);
      return { turns, next: replan.id };
    },
  });

  const replan = executor({
    id: "replan",
    input: Floor,
    ...step,
    run: ({ turns }, ctx) =>
      manager.plan({ ...(ctx.state.get("plan") as Plan), setback: ctx.state.get("setback"), turns }, ctx),
  });

  const conclude = executor({
    id: "conclude",
    input: Floor,
    ...step,
    async run({ ended = "done" }, ctx) {
      say(await manager.conclude(ended, ctx), ctx);
      return new Conversation(ctx).result(ended);
    },
  });

  return {
    start: plan,
    wire(graph) {
      const gate = options.reviewPlan ? review : adopt;
      graph.edge<Plan>(plan, gate);
      if (options.reviewPlan) graph.edge(review.revised, revise).edge(revise, review).edge(review.approved, adopt);
      const seats = participants.map((each) => seat(each, recall));
      passFloor(graph.edge(adopt, assess), assess, [...seats, replan], conclude);
      for (const node of seats) graph.edge(node, assess);
      graph.edge<Plan>(replan, gate);
    },
  };
}
