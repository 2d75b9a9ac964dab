import type { Json, JsonObject } from "../workflow/json.js";
import type { View } from "../workflow/request.js";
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
  decision: Decision | "answer";
  feedback: string;
  /** The reply to a question. */
  value?: Json;
  by: string;
  at: number;
};

export type RequestStatus = "open" | "approved" | "revised" | "rejected" | "answered" | "withdrawn";

/** A request's place in its run, and what people have done with it. */
export interface RequestHead extends Omit<HumanReviewRequest, "subject"> {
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
  /** The checkpoints that it opened and closed with. */
  step: number;
  closedStep?: number;
  /** As configured when it opened. */
  policy: Policy;
  status: RequestStatus;
  answer?: Answer;
  /** Feedback and rejections that came while the next version was being written. */
  held: Answer[];
}

export interface StoredRequest extends RequestHead {
  subject: Json;
  view: View;
  terms: Terms;
}

export type Terms =
  { kind: "review"; revisable: boolean } | { kind: "question"; form: JsonObject; askOf: "requester" | "reviewers" };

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
