import { DAY, type Duration, milliseconds } from "../workflow/duration.js";
import { type Graph, reviewsMoney } from "../workflow/graph.js";
import type { Money } from "../workflow/request.js";
import { parseMoney } from "./money.js";
import type { ReviewSettings, Signatories, Tier, WorkflowSettings } from "./settings.js";

export type Stage = { name?: string; approvers?: string[]; quorum: number };

/** The rules of one request, fixed when it opens. */
export type Policy = {
  stages: Stage[];
  tier?: string;
  selfApproval?: boolean;
  editorApproval?: boolean;
  /** Set for money. For content, any full member may stand in. */
  standIns?: string[];
  remindAfter?: number;
  escalateAfter?: number;
  escalateTo?: string[];
  expireAfter?: number;
};

export interface Person {
  id: string;
  standing: "member" | "guest" | "bot" | "outsider" | "deactivated";
  /** Of the groups that were asked about, those this person is in. */
  groups: string[];
}

const REMIND_AFTER = DAY;

/** It shares no list with the settings, which their owner may change while a request is open. */
export function policyFor({ review = {}, tiers = [] }: WorkflowSettings, amount?: Money): Policy {
  const tier = amount && tierFor(review, tiers, amount);
  const stages = stagesOf(review, tier);
  const span = (given: Duration | "never" | undefined): number | undefined =>
    given === undefined || given === "never" ? undefined : milliseconds(given);
  return {
    stages: amount ? stages.map((stage) => ({ ...stage, approvers: stage.approvers ?? [] })) : stages,
    tier: tier?.above,
    selfApproval: review.selfApproval,
    editorApproval: review.editorApproval,
    standIns: amount && [...(review.standIns ?? [])],
    remindAfter: span(review.remindAfter ?? REMIND_AFTER),
    escalateAfter: span(review.escalateAfter),
    escalateTo: review.escalateTo?.slice(),
    expireAfter: span(review.expireAfter),
  };
}

export function lacksApprovers(graph: Graph, { review = {} }: WorkflowSettings = {}): boolean {
  return reviewsMoney(graph) && stagesOf(review).some(({ approvers }) => !approvers?.length);
}

/** Only full members count through a group, or when nobody is named. Anyone else must be named in person. */
export function isAmong(named: readonly string[] | undefined, person: Person): boolean {
  if (named?.includes(person.id)) return true;
  if (person.standing !== "member") return false;
  return named === undefined || person.groups.some((group) => named.includes(group));
}

export function isApprover({ stages }: Policy, person: Person): boolean {
  return stages.some(({ approvers }) => isAmong(approvers, person));
}

export function mayStandIn({ standIns }: Policy, person: Person, requester: string): boolean {
  return person.id !== requester && person.standing !== "deactivated" && isAmong(standIns, person);
}

/** The people and groups that a directory must be asked about. */
export function namedIn({ stages, standIns = [] }: Policy): string[] {
  return [...new Set([...stages.flatMap(({ approvers = [] }) => approvers), ...standIns])];
}

export function stagesOf(review: Signatories, tier?: Signatories): Stage[] {
  const written = tier?.stages ?? review.stages ?? [{ approvers: review.approvers, quorum: review.quorum }];
  return written.map(({ name, approvers, quorum = 1 }, index) => {
    const changes = index === written.length - 1 ? tier : undefined;
    return { name, approvers: (changes?.approvers ?? approvers)?.slice(), quorum: changes?.quorum ?? quorum };
  });
}

/** The highest tier that the amount is above. A currency that no tier names takes the strictest tier. */
function tierFor(review: ReviewSettings, tiers: Tier[], amount: Money): Tier | undefined {
  const rated = tiers.map((tier) => ({
    tier,
    above: parseMoney(tier.above) as Money,
    approvals: stagesOf(review, tier).reduce((sum, { quorum }) => sum + quorum, 0),
  }));
  const comparable = rated.filter(({ above }) => above.currency === amount.currency);
  if (comparable.length === 0)
    return rated.sort((a, b) => b.approvals - a.approvals || b.above.value - a.above.value)[0]?.tier;
  return comparable.filter(({ above }) => amount.value > above.value).sort((a, b) => b.above.value - a.above.value)[0]
    ?.tier;
}
