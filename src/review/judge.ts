import { z } from "zod";
import { describeIssues } from "../workflow/values.js";
import { isExpired } from "./deadlines.js";
import { isProgram } from "./programs.js";
import { withVote } from "./progress.js";
import type { Refusal } from "./refusal.js";
import { type Answer, isSuperseded, type RequestHead, type StoredRequest, type Vote } from "./request.js";
import { type Actor, awaited, currentStage, mayReview, type Requester, voteOf } from "./seats.js";

export interface Case {
  run: Requester & { ended: boolean };
  /** The version that the person answered, and the newest one on the same card. */
  named: RequestHead;
  latest: StoredRequest;
  actor: Actor;
  answer: Answer;
  /** When the person acted, which after downtime can be long before we hear of it. */
  sentAt: number;
  /** An app sent it, which may have been in a person's name. */
  byApp?: boolean;
  /** If the caller says what content they saw. */
  digest?: string;
}

export type Verdict =
  /** Decides the latest version. */
  | { kind: "close"; vote?: Vote }
  /** An approval that counts, while more are needed. */
  | { kind: "count"; vote: Vote }
  /** Kept for the version now being written. */
  | { kind: "hold" }
  | { kind: "refuse"; refusal: Refusal };

export function judge(matter: Case): Verdict {
  const { run, latest, actor, answer } = matter;
  const refusal = over(matter) ?? unentitled(matter) ?? stale(matter) ?? unfitting(matter);
  if (refusal) return { kind: "refuse", refusal };
  if (answer.decision !== "approve" || latest.askOf) return { kind: latest.status === "open" ? "close" : "hold" };
  const vote = voteOf(latest, run, actor, answer.at);
  if ("reason" in vote) return { kind: "refuse", refusal: vote };
  return { kind: currentStage(withVote(latest, vote)) ? "count" : "close", vote };
}

function over({ run, latest, sentAt }: Case): Refusal | undefined {
  if (isSuperseded(latest)) return run.ended ? { reason: "closed", status: "withdrawn" } : undefined;
  if (latest.status !== "open") return { reason: "closed", status: latest.status, by: latest.answer?.by };
  return isExpired(latest, sentAt) ? { reason: "closed", status: "expired" } : undefined;
}

function unentitled({ run, latest, actor, answer, byApp }: Case): Refusal | undefined {
  if (isProgram(actor.id) || (byApp && actor.standing !== "bot"))
    return { reason: "not-entitled", standing: "bot", approvers: awaited(latest, run) };
  const isRequester = actor.id === run.requester;
  const notEntitled: Refusal = { reason: "not-entitled", standing: actor.standing, approvers: awaited(latest, run) };
  if (latest.askOf) return actor.id === latest.askOf ? undefined : { ...notEntitled, standing: "member" };
  const signsOff = answer.decision === "approve" || answer.decision === "answer";
  if (isRequester && !signsOff) return undefined;
  if (isRequester && !latest.policy.selfApproval) return { reason: "self-approval", workflow: run.workflow };
  return mayReview(latest, run, actor) ? undefined : notEntitled;
}

/** Approvals and edits concern one exact text and go stale. Feedback and rejections carry over to the newest version. */
function stale({ named, latest, answer }: Case): Refusal | undefined {
  if (answer.decision === "approve" || answer.decision === "edit") {
    const what = answer.decision === "edit" ? "edit" : "approval";
    if (isSuperseded(latest)) return { reason: "revising", what, answered: latest.version };
    return named.id === latest.id
      ? undefined
      : { reason: "stale", what, answered: named.version, current: latest.version };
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
  switch (answer.decision) {
    case "answer":
      return invalid("This is a review: approve, revise or reject it.");
    case "approve":
      return undefined;
    case "revise":
      if (!terms.revisable) return { reason: "not-revisable" };
      return answer.feedback.trim() === "" ? invalid("Say what should change.") : undefined;
    case "edit":
      if (terms.editable === undefined) return invalid("This request cannot be edited.");
      if (answer.value === terms.editable) return { reason: "unchanged" };
      return String(answer.value).trim() === "" ? invalid("An edit cannot leave the text empty.") : undefined;
  }
}

export function heldRejection(held: Answer[]): Answer | undefined {
  return held.find(({ decision }) => decision === "reject");
}

/** The one answer that held ones amount to: a rejection if there is any, else all of the feedback. */
export function mergeHeld(held: Answer[]): Answer | undefined {
  const [first, ...rest] = held;
  const feedback = held.map((answer) => answer.feedback).join("\n\n");
  return heldRejection(held) ?? (first && { ...first, feedback, with: rest.map(({ by }) => by) });
}
