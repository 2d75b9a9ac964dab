import { checkArgument, Texts } from "../workflow/arguments.js";
import type { Message } from "./messages.js";

/** To follow the prompt that a text was written from. Give it all feedback so far, so that one revision does not undo another. */
export function revisionPrompt(text: string, feedback: readonly string[]): Message[] {
  checkArgument("revisionPrompt()", "feedback", feedback, Texts);
  const request =
    "Revise the draft. Honour all of this feedback, and change nothing else. Where points conflict, the later one wins.";
  return [
    { role: "assistant", content: text },
    { role: "user", content: [request, ...feedback].join("\n- ") },
  ];
}
