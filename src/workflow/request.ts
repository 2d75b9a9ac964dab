import type { Json, JsonObject } from "./json.js";

/** What a person is shown. It is stored with the request, so new code never changes an open card. */
export type View = {
  title: string;
  /** Markdown. */
  body: string;
  /** Short facts beside the body, such as an amount or an audience. */
  fields?: { label: string; value: string }[];
  /** The channel that the body goes to once approved. */
  destination?: string;
};

/** What a run asks of a person. */
export type Request =
  | { kind: "review"; subject: Json; view: View; revisable: boolean }
  | { kind: "question"; subject: Json; view: View; form: JsonObject; askOf: "requester" | "reviewers" };

/** A request that a task waits on. */
export type TaskRequest = {
  /** Unique within the task; the answer comes back under it. */
  name: string;
  /** Shared by the versions of one subject, which appear on one card. */
  series: string;
  request: Request;
};
