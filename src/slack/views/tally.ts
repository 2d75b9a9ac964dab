import { isProgram } from "../../review/programs.js";
import type { RequestHead, Vote } from "../../review/request.js";
import { approvalsNeeded, type Requester, stageIndex } from "../../review/seats.js";
import { mention, mentions, safe } from "./blocks.js";

export function awaitedText({ requester }: Requester, { policy }: RequestHead, awaited: string[] | undefined): string {
  if (awaited) return mentions(awaited) || "an approver, but none is left";
  return policy.selfApproval || isProgram(requester) ? "any full member" : "any full member but the requester";
}

export function stageName(request: RequestHead, stage = stageIndex(request)): string {
  return safe(request.policy.stages[stage]?.name ?? `stage ${stage + 1}`, 40);
}

export function voters(votes: Vote[]): string {
  const shown = votes
    .slice(0, 10)
    .map(({ by, seat }) => (by === seat ? mention(by) : `${mention(by)} (for ${mention(seat)})`));
  return shown.join(", ") + (votes.length > shown.length ? ` and ${votes.length - shown.length} more` : "");
}

/** Who has approved and who is awaited. Later stages name nobody, so that people are mentioned only when it is their turn. */
export function tally(run: Requester, request: RequestHead, awaited: string[] | undefined): string {
  const { policy, votes } = request;
  const now = stageIndex(request);
  const tier = policy.tier ? [`The rules for amounts above ${safe(policy.tier, 30)} apply.`] : [];
  if (policy.stages.length === 1 && policy.stages[0]?.quorum === 1)
    return [`*Who may approve:* ${awaitedText(run, request, awaited)}`, ...tier].join("\n");

  const lines = policy.stages.map(({ quorum }, stage) => {
    const name = policy.stages.length > 1 ? `*${stageName(request, stage)}*` : "*Approvals*";
    const given = votes.filter((vote) => vote.stage === stage);
    if (stage < now) return `:white_check_mark: ${name}: approved by ${voters(given)}`;
    if (stage > now) return `:white_circle: ${name}: ${quorum} ${quorum === 1 ? "approval" : "approvals"}, afterwards`;
    const soFar = given.length > 0 ? ` (${voters(given)})` : "";
    return `:hourglass_flowing_sand: ${name}: ${quorum - approvalsNeeded(request, stage)} of ${quorum}${soFar}. Waiting for ${awaitedText(run, request, awaited)}`;
  });
  return [...lines, ...tier].join("\n");
}
