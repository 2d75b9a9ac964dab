import { lacksApprovers } from "../../review/policy.js";
import type { Signatories, StageSettings } from "../../review/settings.js";
import { FINANCE } from "../../sandbox/slack/sample-workspace.js";
import type { Command } from "../../slack/commands.js";
import type { SlackSettings } from "../../slack/settings.js";

/**
 * Money has no default approver, but it can be rehearsed without any configuration. Changes the settings in place,
 * since a running app shares them, and returns a sentence about each workflow that it changed.
 */
export function lendApprovers(commands: readonly Command[], { workflows }: SlackSettings): string[] {
  const lacking = commands.filter(({ graph }) => lacksApprovers(graph, workflows[graph.name]));
  return lacking.map(({ command, graph: { name } }) => {
    const { review = {}, tiers, ...rest } = workflows[name] ?? {};
    workflows[name] = {
      ...rest,
      review: review.stages ? withStaffedStages(review) : staffed(review),
      tiers: tiers?.map(withStaffedStages),
    };
    return `${command} reviews money and has no approvers configured, so here the sample group @${FINANCE.handle} (Ben, Chloe and Dev) approves it.`;
  });
}

function staffed<Stage extends StageSettings>(stage: Stage): Stage {
  return { ...stage, approvers: stage.approvers ?? [FINANCE.id] };
}

function withStaffedStages<Rules extends Signatories>(rules: Rules): Rules {
  return { ...rules, stages: rules.stages?.map(staffed) };
}
