import type { Json } from "../workflow/json.js";
import type { Money, Terms, View } from "../workflow/request.js";
import type { Policy } from "./policy.js";

/** One version of a subject, put before people. A changed subject is a new request. */
export type HumanReviewRequest<Subject = Json> = {
  id: string;
  /** Counts the revisions of one subject, from 1. */
  version: number;
  subject: Subject;
  /** SHA-256 of the subject's JSON with its keys sorted. */
  digest: string;
};

export type Decision = "approve" | "revise" | "reject";

/** A person's decision, with the stored request that it answers. */
export type RequestResponse<Subject = Json, Kind extends Decision = Decision> = {
  request: HumanReviewRequest<Subject>;
  decision: Kind;
  /** What to change, or why it was rejected. Empty for an approval. */
  feedback: string;
  by: string;
  /** ISO 8601. */
  at: string;
};

/** What a person said, as it is kept with the request. */
export type Answer = {
  decision: Decision | "edit" | "answer";
  feedback: string;
  /** The reply to a question, or an edited text. */
  value?: Json;
  by: string;
  /** Others whose feedback is merged into this. */
  with?: string[];
  at: number;
};

/** An approval. `seat` is the approver in whose name it was given: `by`, unless `by` stood in. */
export type Vote = { by: string; seat: string; stage: number; at: number };

/** The latest change in who is awaited, other than a new version. */
export type Turn = { number: number; reason: "stage" | "handover" | "reassigned" | "policy"; by: string };

export type RequestStatus =
  "open" | "approved" | "revised" | "edited" | "rejected" | "answered" | "expired" | "withdrawn";

/** The rules of a request, and what people have done with it. */
export interface Progress {
  policy: Policy;
  amount?: Money;
  /** For a question that only this person may answer. */
  askOf?: string;
  /** Where its card is, if the run is shown in a channel. */
  channel?: string;
  votes: Vote[];
  /** The answer that closed it, and the checkpoint that it closed with. */
  answer?: Answer;
  closedStep?: number;
  /** Feedback and rejections that came while the next version was being written. */
  held: Answer[];
  /** Who has edited, or raised the amount of, this or an earlier version. */
  editors: string[];
  raisers: string[];
  handovers: { from: string; to: string }[];
  /** Stages whose approvers an admin has replaced. */
  reassigned: number[];
  turn?: Turn;
  /** Since when the people now awaited have been. */
  waitingSince: number;
  reminders: number;
  remindedAt?: number;
  escalated?: boolean;
  expiresAt?: number;
  /** Why nobody can complete it. While `unchecked`, that has yet to be looked into. */
  blocked?: string;
  unchecked?: boolean;
}

/** A request's place in its run, without its content. */
export interface RequestHead extends Omit<HumanReviewRequest, "subject">, Progress {
  runId: string;
  /** Counts the run's requests, from 1. */
  ordinal: number;
  /** The ordinal of version 1. All versions appear on one card. */
  card: number;
  series: string;
  /** The waiting task, and the name under which it takes the answer. */
  task: string;
  name: string;
  openedAt: number;
  /** The checkpoint that it opened with. */
  step: number;
  status: RequestStatus;
}

export interface StoredRequest extends RequestHead {
  subject: Json;
  view: View;
  terms: Terms;
}

/** Whether a newer version has taken its place, or is about to. */
export function isSuperseded({ status }: RequestHead): boolean {
  return status === "revised" || status === "edited";
}

export function requestId(runId: string, ordinal: number): string {
  return `${runId}.${ordinal}`;
}

export function parseRequestId(id: string): { runId: string; ordinal: number } | undefined {
  const [, runId, ordinal] = /^([\w-]+)\.([1-9]\d{0,8})$/.exec(id) ?? [];
  return runId ? { runId, ordinal: Number(ordinal) } : undefined;
}

export function responseTo({ id, version, subject, digest }: HumanReviewRequest, answer: Answer): Json {
  const { decision, feedback, value, by, at } = answer;
  const request = { id, version, subject, digest };
  return { request, decision, feedback, ...(value === undefined ? {} : { value }), by, at: new Date(at).toISOString() };
}
