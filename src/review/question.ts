import { z } from "zod";
import { checkOptions, Schema, Text } from "../workflow/arguments.js";
import type { Askable } from "../workflow/context.js";
import { Rejection } from "../workflow/errors.js";
import { jsonSchemaOf } from "../workflow/form.js";
import { type Json, storable } from "../workflow/json.js";
import type { View } from "../workflow/request.js";
import { describeIssues } from "../workflow/values.js";
import { checkedView } from "./view.js";

export interface QuestionOptions<Answer extends z.ZodType> {
  name: string;
  /** It becomes the form. */
  answer: Answer;
  /** Default: the person who started the run. A question for the `caller`, a program, is put to nobody else. */
  askOf?: "requester" | "reviewers" | "caller";
  /** Default: "Answer". If the schema has no fields, one click on it is the whole answer. */
  button?: string;
}

export interface Answered<Value> {
  value: Value;
  by: string;
}

/** Typed information from a person: `await ctx.ask(whichOrder, "Which order is this about?")`. */
export function question<Answer extends z.ZodType>(
  options: QuestionOptions<Answer>,
): Askable<string | View, Answered<z.output<Answer>>> {
  checkOptions("question()", options, {
    name: Text,
    answer: Schema,
    askOf: z.enum(["requester", "reviewers", "caller"]).optional(),
    button: Text.optional(),
  });
  const { name, answer, askOf = "requester", button } = options;
  const form = jsonSchemaOf(answer);
  return {
    name,
    async "~ask"(prompt, host) {
      const asked: View = typeof prompt === "string" ? { title: prompt, body: "" } : prompt;
      let view = checkedView(asked);
      for (let round = 1; ; round++) {
        const response = host
          .within(`round-${round}`)
          .request({ kind: "question", subject: view, view, form, askOf, button });
        const { decision, feedback, value, by } = response as {
          decision: string;
          feedback: string;
          value: Json;
          by: string;
        };
        if (decision === "reject") throw new Rejection(feedback);
        // A form cannot express a refinement, so an answer that fails one is asked for again.
        const parsed = answer.safeParse(storable(value));
        if (parsed.success) return { value: parsed.data, by };
        const problem = { label: "The last answer did not fit", value: describeIssues(parsed.error) };
        view = checkedView({ ...asked, fields: [...(asked.fields ?? []), problem] });
      }
    },
  };
}
