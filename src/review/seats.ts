import { isAmong, isApprover, mayStandIn, type Person, type Stage } from "./policy.js";
import type { Refusal } from "./refusal.js";
import type { RequestHead, Vote } from "./request.js";

/** Someone who answers, and those they have been asked to stand in for. */
export interface Actor extends Person {
  principals: Person[];
}

export interface Requester {
  workflow: string;
  requester: string;
}

/** The index of the first stage that lacks approvals, or the number of stages if none does. */
export function stageIndex({ policy, votes }: Pick<RequestHead, "policy" | "votes">): number {
  const index = policy.stages.findIndex(
    ({ quorum }, stage) => votes.filter((vote) => vote.stage === stage).length < quorum,
  );
  return index === -1 ? policy.stages.length : index;
}

export function currentStage(request: RequestHead): Stage | undefined {
  return request.policy.stages[stageIndex(request)];
}

/** Why this person's approval cannot count, in their own name or anyone's, whatever list they are on. */
export function barFor(request: RequestHead, run: Requester, id: string): Refusal | undefined {
  const { policy, raisers, editors, votes } = request;
  if (id === run.requester && !policy.selfApproval) return { reason: "self-approval", workflow: run.workflow };
  if (raisers.includes(id)) return { reason: "raised-amount" };
  if (policy.editorApproval === false && editors.includes(id)) return { reason: "own-edit" };
  const vote = votes.find(({ by, seat }) => by === id || seat === id);
  return vote && { reason: "voted", by: vote.by === id ? undefined : vote.by };
}

/** The actor, then those in whose name the actor may answer this request. */
function namesOf({ policy }: RequestHead, run: Requester, actor: Actor): Person[] {
  const principals = mayStandIn(policy, actor, run.requester) ? actor.principals : [];
  return [actor, ...principals.filter(({ standing }) => standing !== "deactivated")];
}

export function mayReview(request: RequestHead, run: Requester, actor: Actor): boolean {
  return namesOf(request, run, actor).some((person) => isApprover(request.policy, person));
}

/** The vote that this actor can cast now. A person and their stand-ins have one between them, over all stages. */
export function voteOf(request: RequestHead, run: Requester, actor: Actor, at: number): Vote | Refusal {
  const own = barFor(request, run, actor.id);
  if (own) return own;
  const stage = stageIndex(request);
  const { name, approvers } = request.policy.stages[stage] ?? { approvers: [] };
  const entitled = namesOf(request, run, actor).filter((person) => isAmong(approvers, person));
  const seat = entitled.find(({ id }) => !barFor(request, run, id));
  if (seat) return { by: actor.id, seat: seat.id, stage, at };
  if (entitled[0]) return { reason: "seat-taken", principal: entitled[0].id };
  if (mayReview(request, run, actor)) return { reason: "other-stage", stage: name ?? `stage ${stage + 1}` };
  return { reason: "not-entitled", standing: actor.standing, approvers };
}

/** The people and groups that the request now waits for. Unset: any full member. */
export function awaited(request: RequestHead, run: Requester): string[] | undefined {
  if (request.askOf) return [request.askOf];
  const named = currentStage(request)?.approvers;
  const handed = request.handovers.filter(({ from }) => !barFor(request, run, from)).map(({ to }) => to);
  return named && [...new Set([...named, ...handed])].filter((id) => !barFor(request, run, id));
}

export function approvalsNeeded({ policy, votes }: Pick<RequestHead, "policy" | "votes">, stage: number): number {
  return Math.max(0, (policy.stages[stage]?.quorum ?? 0) - votes.filter((vote) => vote.stage === stage).length);
}

/**
 * Why nobody could complete this request, given who could still vote in each stage (unset: anyone).
 * One person fills one place, so this is a matching of people to places.
 */
export function shortfall(
  request: Pick<RequestHead, "policy" | "votes">,
  candidates: (string[] | undefined)[],
): string | undefined {
  const stageOf = new Map<string, number>();
  const fill = (stage: number, tried: Set<string>): boolean =>
    (candidates[stage] ?? []).some((id) => {
      if (tried.has(id)) return false;
      tried.add(id);
      const taken = stageOf.get(id);
      if (taken !== undefined && !fill(taken, tried)) return false;
      stageOf.set(id, stage);
      return true;
    });

  for (const [stage, { name }] of request.policy.stages.entries()) {
    const needed = candidates[stage] ? approvalsNeeded(request, stage) : 0;
    for (let filled = 0; filled < needed; filled++) {
      if (fill(stage, new Set())) continue;
      const where = request.policy.stages.length > 1 ? ` in ${name ?? `stage ${stage + 1}`}` : "";
      if (filled === 0) return `No eligible approver is left${where}.`;
      return `${needed} approvals are needed${where}, and only ${filled} eligible ${filled === 1 ? "approver is" : "approvers are"} left.`;
    }
  }
  return undefined;
}
