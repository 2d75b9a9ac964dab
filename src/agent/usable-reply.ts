import { StepError } from "../workflow/errors.js";
import type { Finish, ModelReply } from "./model.js";

const PROBLEMS: Record<Exclude<Finish, "complete">, string> = {
  "cut-off": "The model's answer was cut off at its length limit. Ask for something shorter, or raise the limit.",
  filtered: "The provider's content filter stopped the model's answer. Retry, or reword the request.",
  refused: "The model refused to answer. Retry, or reword the request.",
  interrupted: "The model's answer broke off before its end. Retry; if it goes on, check the model server.",
};

/** The reply, provided that it is whole and says something. */
export function usableReply(reply: ModelReply): ModelReply {
  const { finish, text, toolCalls } = reply;
  if (finish !== "complete") {
    throw new StepError(`model-${finish}`, PROBLEMS[finish], { transient: finish === "interrupted" });
  }
  if (toolCalls.length === 0 && !/[^\s\p{Default_Ignorable_Code_Point}]/u.test(text)) {
    throw new StepError("model-empty", "The model's answer was empty. Retry, or reword the request.");
  }
  return reply;
}
