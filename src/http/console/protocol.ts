import type { Message } from "../../agent/messages.js";
import type { Answer, RequestStatus } from "../../review/request.js";
import type { Step } from "../../runtime/reports/steps.js";
import type { Arrow } from "../../workflow/diagram.js";
import type { Form } from "../../workflow/form.js";
import type { Node } from "../../workflow/graph.js";

/** What the console's own routes answer. Unlike `/api/v1`, they may change with any release. */
export interface Catalogue {
  token: { name: string; isAdmin: boolean };
  rehearsal: boolean;
  workflows: { name: string; form: Form; agents: { name: string; description?: string }[] }[];
}

export interface Diagram {
  nodes: { id: string; kind: Node["kind"] }[];
  arrows: Arrow[];
}

export interface StepPage {
  steps: Step[];
  /** The checkpoint to go on after. */
  until: number;
  /** On the last page, the steps at the checkpoint `until` are unfinished. */
  isLast: boolean;
}

export interface Version {
  ordinal: number;
  card: number;
  version: number;
  task: string;
  status: RequestStatus;
  digest: string;
  openedAt: string;
  approvedBy: string[];
  answer?: Pick<Answer, "by" | "feedback">;
  /** Where its card is in Slack, once that has been posted. */
  url?: string;
}

export type Started = { id: string } | { field: string; problem: string };

export type ChatEvent =
  | { type: "text"; text: string }
  /** The text so far is void. */
  | { type: "retry" }
  /** A call that needs approval was not made. */
  | { type: "declined"; title: string }
  | { type: "result"; session: Message[]; usage: { inputTokens: number; outputTokens: number } }
  | { type: "failed"; problem: string };
