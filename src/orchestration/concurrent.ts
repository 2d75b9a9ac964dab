import { z } from "zod";
import { type Prompt, PromptSchema } from "../agent/messages.js";
import type { Speaker } from "../agent/speaker.js";
import type { Branch } from "../workflow/checkpoint.js";
import type { Durable } from "../workflow/context.js";
import { executor } from "../workflow/executor.js";
import { branches } from "../workflow/joins.js";
import { type Blueprint, checkTeam, type TeamOptions } from "./blueprint.js";
import { Conversation } from "./conversation.js";
import { stepOptionsOf } from "./nodes.js";
import type { OrchestrationResult } from "./result.js";

type Aggregate<Value> = (answers: Branch<Value>[], ctx: Durable) => string | Promise<string>;

export interface ConcurrentOptions<Value> extends Omit<TeamOptions<Speaker<Value>>, "recall"> {
  /** Makes one text of the answers. Default: each under its author's name. */
  aggregate?: Speaker<unknown> | Aggregate<NoInfer<Value>>;
  /** The ways in which an answer may go missing. Default: none, so the run stalls for a retry. */
  allow?: readonly ("failed" | "timed-out")[];
}

const start = executor({
  id: "start",
  input: PromptSchema,
  run(prompt, ctx): Prompt {
    new Conversation(ctx).open(prompt);
    return prompt;
  },
});

export function concurrentBlueprint<Value>(options: ConcurrentOptions<Value>): Blueprint<Prompt> {
  const { participants, aggregate = listAnswers, allow } = options;
  const editor = typeof aggregate === "function" ? undefined : aggregate;
  checkTeam(options, editor);

  const end = executor({
    id: "aggregate",
    input: branches(z.unknown()),
    ...(editor && stepOptionsOf(editor)),
    async run(answers, ctx): Promise<OrchestrationResult> {
      const conversation = new Conversation(ctx);
      const missing = answers.flatMap((each) =>
        each.status === "done" ? [] : [{ speaker: each.source, error: each.error }],
      );
      if (missing.length === answers.length)
        return { ...conversation.result("failed"), text: listAnswers(answers), missing };

      const text =
        typeof aggregate === "function"
          ? await aggregate(answers as Branch<Value>[], ctx)
          : (await ctx.ask(aggregate, [...conversation.messages(0), toCombine(answers)])).text;
      for (const each of answers) {
        if (each.status === "done") conversation.add({ speaker: each.source, text: textOf(each) });
      }
      if (editor) conversation.add({ speaker: editor.name, text });
      const transcript = conversation.transcript();
      return missing.length > 0 ? { text, ended: "partial", transcript, missing } : { text, ended: "done", transcript };
    },
  });

  return { start, wire: (graph) => graph.fanOut(start, participants).fanIn(participants, end, { allow }) };
}

function toCombine(answers: Branch<unknown>[]): string {
  return `Combine these answers into one. If any is missing, say so.\n\n${listAnswers(answers)}`;
}

function listAnswers(answers: Branch<unknown>[]): string {
  return answers.map((answer) => `## ${answer.source}\n\n${textOf(answer)}`).join("\n\n");
}

function textOf(answer: Branch<unknown>): string {
  if (answer.status !== "done") return `(No answer: ${answer.status}.)`;
  return typeof answer.value === "string" ? answer.value : JSON.stringify(answer.value);
}
