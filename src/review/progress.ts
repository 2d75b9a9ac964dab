import type { Money } from "../workflow/request.js";
import { hasRisen } from "./money.js";
import { type Policy, policyFor } from "./policy.js";
import { isSuperseded, type Progress, type RequestHead, type Turn, type Vote } from "./request.js";
import { stageIndex } from "./seats.js";
import type { WorkflowSettings } from "./settings.js";

/** It names every part, so that all requests have one shape, which is several times quicker to copy. */
export const NO_PROGRESS = {
  policy: undefined,
  amount: undefined,
  askOf: undefined,
  channel: undefined,
  votes: [],
  answer: undefined,
  closedStep: undefined,
  held: [],
  editors: [],
  raisers: [],
  handovers: [],
  reassigned: [],
  turn: undefined,
  waitingSince: undefined,
  reminders: 0,
  remindedAt: undefined,
  escalated: undefined,
  expiresAt: undefined,
  blocked: undefined,
  unchecked: undefined,
} satisfies Record<keyof Progress, unknown>;

/** Where a new version starts from. Approvals never carry over; who touched the text and who stands in for whom does. */
export function freshProgress(
  settings: WorkflowSettings,
  amount: Money | undefined,
  now: number,
  previous?: RequestHead,
): Progress {
  const progress = under(policyFor(settings, amount), now, { ...NO_PROGRESS, amount });
  if (!previous?.answer) return progress;
  const { decision, by, with: others = [] } = previous.answer;
  const adding = (ids: string[], more: string[]): string[] => [...new Set([...ids, ...more])];
  const carried = {
    ...progress,
    handovers: previous.handovers,
    // Having the amount changed, by whatever words, is an edit of it.
    editors: adding(
      previous.editors,
      decision === "edit" || previous.amount?.value !== amount?.value ? [by, ...others] : [],
    ),
    raisers: adding(previous.raisers, hasRisen(previous.amount, amount) ? [by, ...others] : []),
  };
  const sameRules =
    previous.policy.tier === progress.policy.tier && previous.policy.stages.length === progress.policy.stages.length;
  return (sameRules ? previous.reassigned : []).reduce(
    (next, stage) => withApprovers(next, stage, previous.policy.stages[stage]?.approvers ?? []),
    carried,
  );
}

/** For the first version on a card that follows others: whoever changed the subject there still has. */
export function inheritingBars(progress: Progress, earlier: RequestHead[]): Progress {
  const changers = (which: (request: RequestHead) => boolean): string[] =>
    earlier.flatMap((request) =>
      request.answer && isSuperseded(request) && which(request)
        ? [request.answer.by, ...(request.answer.with ?? [])]
        : [],
    );
  const { amount } = progress;
  const edited = changers((request) => request.status === "edited" || request.amount?.value !== amount?.value);
  const raised = changers((request) => hasRisen(request.amount, amount));
  return {
    ...progress,
    editors: [...new Set([...earlier.flatMap(({ editors }) => editors), ...edited])],
    raisers: [...new Set([...earlier.flatMap(({ raisers }) => raisers), ...raised])],
  };
}

export function withVote(request: RequestHead, vote: Vote): RequestHead {
  const voted = { ...request, votes: [...request.votes, vote], unchecked: true };
  return stageIndex(voted) === vote.stage ? voted : nextTurn(voted, { reason: "stage", by: vote.by }, vote.at);
}

/** A person has one stand-in per request: naming another replaces the first. */
export function handedOver(request: RequestHead, from: string, to: string): RequestHead {
  const handovers = [...request.handovers.filter((handover) => handover.from !== from), { from, to }];
  return { ...request, handovers, turn: { number: (request.turn?.number ?? 0) + 1, reason: "handover", by: from } };
}

/** The current stage gets other approvers. Its quorum stays, and so do the approvals given. */
export function reassigned(request: RequestHead, to: string[], by: string, now: number): RequestHead {
  return nextTurn(
    { ...withApprovers(request, stageIndex(request), to), unchecked: true },
    { reason: "reassigned", by },
    now,
  );
}

/** Approvals given under the old rules are void. */
export function underCurrentPolicy(
  request: RequestHead,
  settings: WorkflowSettings,
  by: string,
  now: number,
): RequestHead {
  const renewed = under(policyFor(settings, request.amount), now, { ...request, votes: [], reassigned: [] });
  return nextTurn(renewed, { reason: "policy", by }, now);
}

type Rules = Pick<Progress, "policy" | "expiresAt" | "waitingSince" | "unchecked">;

function under<T>(policy: Policy, now: number, rest: T): Omit<T, keyof Rules> & Rules {
  const expiresAt = policy.expireAfter === undefined ? undefined : now + policy.expireAfter;
  return {
    ...rest,
    policy,
    expiresAt,
    waitingSince: now,
    unchecked: policy.stages.some(({ approvers }) => approvers) || undefined,
  };
}

function withApprovers<T extends Progress>(progress: T, index: number, approvers: string[]): T {
  const stages = progress.policy.stages.map((stage, each) => (each === index ? { ...stage, approvers } : stage));
  return {
    ...progress,
    policy: { ...progress.policy, stages },
    reassigned: [...new Set([...progress.reassigned, index])],
    unchecked: true,
  };
}

/** Other people are awaited now, so their reminders start afresh. */
function nextTurn(request: RequestHead, turn: Omit<Turn, "number">, now: number): RequestHead {
  const clocks = { waitingSince: now, reminders: 0, remindedAt: undefined, escalated: undefined };
  return { ...request, ...clocks, turn: { ...turn, number: (request.turn?.number ?? 0) + 1 } };
}
