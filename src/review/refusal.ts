import type { Person } from "./policy.js";
import type { RequestStatus } from "./request.js";

/** Why a response changed nothing. */
export type Refusal =
  | { reason: "unknown" | "unverified" | "duplicate" | "not-revisable" | "wrong-digest" }
  | { reason: "self-approval"; workflow: string }
  | { reason: "not-entitled"; standing: Person["standing"]; approvers?: string[] }
  | { reason: "stale"; answered: number; current: number }
  | { reason: "revising"; answered: number }
  | { reason: "closed"; status: RequestStatus; by?: string }
  | { reason: "invalid" | "damaged"; problem: string };

const STANDINGS = {
  guest: "Guests",
  bot: "Bots",
  outsider: "People from other organisations",
  deactivated: "Deactivated accounts",
};

/** What happened and what to do, for the sender. `name` writes a person or a group. */
export function explain(refusal: Refusal, name: (id: string) => string = String): string {
  switch (refusal.reason) {
    case "unknown":
      return "There is no such request, so nothing changed.";
    case "unverified":
      return "Your membership could not be looked up, so this did not count. Please try again in a moment.";
    case "duplicate":
      return "You have already sent that, and it counts once.";
    case "not-revisable":
      return "This request cannot be revised. Approve it or reject it.";
    case "wrong-digest":
      return "That answer names other content than this request holds, so it did not count.";
    case "self-approval":
      return `You started this run, so someone else has to approve it. To let requesters approve their own runs, set \`workflows.${refusal.workflow}.review.selfApproval: true\` in countersign.yml.`;
    case "not-entitled": {
      const who = refusal.approvers ? refusal.approvers.map(name).join(", ") || "nobody" : "any full member";
      const why =
        refusal.standing === "member"
          ? "You are not among those who may answer this"
          : `${STANDINGS[refusal.standing]} cannot answer this unless they are named`;
      return `${why}, so nothing changed. Who may: ${who}.`;
    }
    case "stale":
      return `That approval was for version ${refusal.answered}, so it did not count. Read version ${refusal.current} and approve it if you agree.`;
    case "revising":
      return `Version ${refusal.answered} is being revised, so your approval did not count. The new version will need its own.`;
    case "closed":
      return `This was already ${refusal.status}${refusal.by ? ` by ${name(refusal.by)}` : ""}, so nothing changed.`;
    case "invalid":
    case "damaged":
      return `That did not count. ${refusal.problem}`;
  }
}
