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

/** An amount in a currency's whole units, such as 19.99 USD. It picks the policy; it is not what gets paid. */
export type Money = { value: number; currency: string };

/** A button that starts the run again from the node `from`, with what is filled into `form` in its state. */
export type Rerun = { label: string; from: string; form: JsonObject };

/** How a request can be answered. `editable` is the text that a reviewer may change directly. */
export type Terms =
  | { kind: "review"; revisable: boolean; editable?: string; askOf?: "requester"; rerun?: Rerun }
  | { kind: "question"; form: JsonObject; askOf: "requester" | "reviewers" | "caller"; button?: string };

/** What a run asks of a person. */
export type Request = Terms & { subject: Json; view: View; amount?: Money };

/** A request that a task waits on. */
export type TaskRequest = {
  /** Unique within the task; the answer comes back under it. */
  name: string;
  /** Shared by the versions of one subject, which appear on one card. */
  series: string;
  request: Request;
};

/** A requester's private look at their own work. It signs nothing off. */
export function isPreview(terms: Terms): boolean {
  return terms.kind === "review" && terms.askOf === "requester";
}
