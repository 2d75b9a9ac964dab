import { z } from "zod";
import type { Agent } from "../agent/agent.js";
import type { Speaker } from "../agent/speaker.js";
import type { Context } from "../workflow/context.js";
import type { View } from "../workflow/request.js";
import { roster } from "./blueprint.js";
import { Conversation } from "./conversation.js";
import type { Ending } from "./result.js";

const Proposal = z.object({
  facts: z.array(z.string()).describe("What is known or already done, what must be looked up, and what is a guess."),
  steps: z.array(z.string()).min(1).describe("Short steps, each naming who takes it."),
});

export const Plan = Proposal.extend({
  task: z.string(),
  /** Reviewers' feedback so far, so that neither a revision nor a new plan undoes it. */
  feedback: z.array(z.string()),
  /** Why the plan before this one was given up. */
  setback: z.string().optional(),
  /** Participants' turns so far. */
  turns: z.int(),
});
export type Plan = z.output<typeof Plan>;

/** What a plan starts from: the task alone, or an earlier plan. */
type Brief = Omit<Plan, "facts" | "steps"> & Partial<Plan>;

interface Ledger {
  assessment: string;
  done: boolean;
  progressing: boolean;
  looping: boolean;
  next: string | null;
  instruction: string;
}

/** The three things that a Magentic manager is asked. */
export class Manager {
  readonly #planner: Agent<z.output<typeof Proposal>>;
  readonly #assessor: Agent<Ledger>;
  readonly #writer: Agent;
  readonly #recall: number;

  constructor(manager: Agent, participants: readonly Speaker<unknown>[], recall: number) {
    this.#writer = manager.with({ instructions: `You lead this team:\n${roster(participants)}` });
    this.#planner = this.#writer.with({ output: Proposal });
    this.#assessor = this.#writer.with({ output: ledgerSchema(participants.map(({ name }) => name)) });
    this.#recall = recall;
  }

  async plan(brief: Brief, ctx: Context): Promise<Plan> {
    const { steps, facts = [], setback, feedback } = brief;
    const request = [
      steps && `The last plan:\n\n${describePlan({ steps, facts })}`,
      setback && `Work got stuck: ${setback}\nFind another way, and do not repeat what is already done.`,
      feedback.length > 0 &&
        `Honour all of this feedback; where points conflict, the later one wins:\n${list(feedback)}`,
      "List the facts, then plan how the team will do the task.",
    ];
    return { ...brief, ...(await this.#ask(this.#planner, request.filter(Boolean).join("\n\n"), ctx)) };
  }

  assess(plan: Plan, ctx: Context): Promise<Ledger> {
    return this.#ask(
      this.#assessor,
      `The plan:\n\n${describePlan(plan)}\n\nAssess the work, and say what is next.`,
      ctx,
    );
  }

  conclude(ended: Ending, ctx: Context): Promise<string> {
    const request =
      ended === "done"
        ? "The task is done. Write the final answer in full, for the person who set it."
        : "Work has stopped before the task was done. Tell the person who set it what was achieved and what was not.";
    return this.#ask(this.#writer, request, ctx);
  }

  async #ask<Value>(agent: Agent<Value>, request: string, ctx: Context): Promise<Value> {
    return (await ctx.ask(agent, [...new Conversation(ctx).messages(this.#recall), request])).value;
  }
}

export function describePlan({ steps, facts }: z.output<typeof Proposal>): string {
  const numbered = steps.map((step, index) => `${index + 1}. ${step}`).join("\n");
  return facts.length > 0 ? `${numbered}\n\nFacts:\n\n${list(facts)}` : numbered;
}

export function planView(plan: Plan): View {
  const setback = plan.setback === undefined ? "" : `The last plan got stuck: ${plan.setback}\n\n`;
  return {
    title: plan.setback === undefined ? "Plan" : "New plan",
    body: `Task: ${plan.task}\n\n${setback}${describePlan(plan)}`,
  };
}

function ledgerSchema(names: string[]): z.ZodType<Ledger> {
  return z
    .object({
      assessment: z.string().describe("Where the work stands, and why."),
      done: z.boolean().describe("Whether the task is fully done."),
      progressing: z.boolean().describe("Whether the last turns added something."),
      looping: z.boolean().describe("Whether the same requests or answers keep coming back."),
      next: z.enum(names).nullable().describe("Who works next. Null only if the task is done."),
      instruction: z.string().describe("What they should do, with all that they need for it."),
    })
    .refine(({ done, next }) => done || next !== null, { path: ["next"], error: "name someone, unless it is done" });
}

function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}
