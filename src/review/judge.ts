import { z } from "zod";
import { describeIssues } from "../workflow/values.js";
import { isApprover, type Person } from "./policy.js";
import type { Refusal } from "./refusal.js";
import type { Answer, RequestHead, StoredRequest } from "./request.js";

export interface Case {
  run: { workflow: string; requester: string; ended: boolean };
  /** The version that the person answered, and the newest one on the same card. */
  named: RequestHead;
  latest: StoredRequest;
  person: Person;
  answer: Answer;
  /** If the caller says what content they saw. */
  digest?: string;
}

/** `close` decides the latest version. `hold` keeps the answer for the version now being written. */
export type Verdict = { kind: "close" } | { kind: "hold" } | { kind: "refuse"; refusal: Refusal };

export function judge(matter: Case): Verdict {
  const refusal = unentitled(matter) ?? tooLate(matter) ?? unfitting(matter);
  if (refusal) return { kind: "refuse", refusal };
  return { kind: matter.latest.status === "open" ? "close" : "hold" };
}

function unentitled({ run, latest: { policy, terms }, person, answer }: Case): Refusal | undefined {
  const isRequester = person.id === run.requester;
  const notEntitled: Refusal = { reason: "not-entitled", standing: person.standing, approvers: policy.approvers };
  if (terms.kind === "question" && terms.askOf === "requester") {
    return isRequester ? undefined : { reason: "not-entitled", standing: "member", approvers: [run.requester] };
  }
  const signsOff = answer.decision === "approve" || answer.decision === "answer";
  if (isRequester && !signsOff) return undefined;
  if (isRequester && !policy.selfApproval) return { reason: "self-approval", workflow: run.workflow };
  return isApprover(policy, person) ? undefined : notEntitled;
}

/** Only approvals go stale. Feedback and rejections carry over to the newest version. */
function tooLate({ run, named, latest, answer }: Case): Refusal | undefined {
  if (latest.status === "revised" && run.ended) return { reason: "closed", status: "withdrawn" };
  if (latest.status !== "open" && latest.status !== "revised") {
    return { reason: "closed", status: latest.status, by: latest.answer?.by };
  }
  if (answer.decision === "approve") {
    if (latest.status === "revised") return { reason: "revising", answered: latest.version };
    return named.id === latest.id ? undefined : { reason: "stale", answered: named.version, current: latest.version };
  }
  const earlier = [named.answer, ...named.held, ...latest.held];
  const repeats = earlier.some(
    (other) => other?.by === answer.by && other.decision === answer.decision && other.feedback === answer.feedback,
  );
  return repeats ? { reason: "duplicate" } : undefined;
}

function unfitting({ named, latest: { terms }, answer, digest }: Case): Refusal | undefined {
  const invalid = (problem: string): Refusal => ({ reason: "invalid", problem });
  if (digest !== undefined && digest !== named.digest) return { reason: "wrong-digest" };
  if (answer.decision === "reject") return undefined;
  if (terms.kind === "question") {
    if (answer.decision !== "answer") return invalid("This is a question: it takes an answer, or a rejection.");
    const { error } = z.fromJSONSchema(terms.form).safeParse(answer.value);
    return error && invalid(`The answer does not fit the question (${describeIssues(error)}).`);
  }
  if (answer.decision === "answer") return invalid("This is a review: approve, revise or reject it.");
  if (answer.decision === "approve") return undefined;
  if (!terms.revisable) return { reason: "not-revisable" };
  return answer.feedback.trim() === "" ? invalid("Say what should change.") : undefined;
}

/** The one answer that held ones amount to: a rejection if there is any, else all of the feedback. */
export function mergeHeld(held: Answer[]): Answer | undefined {
  const [first] = held;
  const rejection = held.find(({ decision }) => decision === "reject");
  return rejection ?? (first && { ...first, feedback: held.map(({ feedback }) => feedback).join("\n\n") });
}
