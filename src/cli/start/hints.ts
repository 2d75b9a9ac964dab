import type { Command } from "../../slack/commands.js";
import type { SlackSettings } from "../../slack/settings.js";

/** The sandbox page's first steps, for the first workflow as it is configured. */
export function firstSteps([first]: readonly Command[], { workflows }: SlackSettings): string[] {
  if (!first) return ["No workflow is switched on. Save one in `workflows/`, and type `/` to see its command."];
  const { channel, approvers } = workflows[first.graph.name]?.review ?? {};
  const typed = first.graph.name === "draft" ? `${first.command} our spring launch` : first.command;
  const reviewer = approvers ? "one of the approvers on the card" : "Ben";
  return [
    `As Ana, type \`${typed}\` in #general.`,
    `Switch to ${reviewer} to review it${channel ? ", in the review channel" : ": nobody approves their own run"}.`,
    "Ask for changes in the card's thread, or press *Approve*.",
  ];
}
