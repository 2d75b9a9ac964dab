import type { Person } from "./policy.js";
import type { RequestStatus } from "./request.js";

/** Why a response changed nothing. */
export type Refusal =
  | {
      reason:
        | "unknown"
        | "unverified"
        | "held"
        | "rolled-back"
        | "duplicate"
        | "not-revisable"
        | "wrong-digest"
        | "unchanged"
        | "own-edit"
        | "raised-amount";
    }
  | { reason: "voted"; by?: string }
  | { reason: "seat-taken"; principal: string }
  | { reason: "other-stage"; stage: string }
  | { reason: "self-approval"; workflow: string }
  | { reason: "not-entitled"; standing: Person["standing"]; approvers?: string[] }
  | { reason: "stale"; what: "approval" | "edit"; answered: number; current: number }
  | { reason: "revising"; what: "approval" | "edit"; answered: number }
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
    case "held":
      return "Countersign was restored from a backup, and this run is held until an admin has checked what happened to it since. So this did not count. If the run is released, please answer again.";
    case "rolled-back":
      return "That answered a card from before Countersign was restored from a backup, so it does not count now. Please read the run's current card, and answer again if it still waits.";
    case "duplicate":
      return "You have already sent that, and it counts once.";
    case "not-revisable":
      return "This request cannot be revised. Approve it or reject it.";
    case "wrong-digest":
      return "That answer names other content than this request holds, so it did not count.";
    case "self-approval":
      return `You started this run, so someone else has to approve it. To let requesters approve their own runs, set \`workflows.${refusal.workflow}.review.selfApproval: true\` in countersign.yml. It holds for new requests, and for this one once an admin applies the current policy.`;
    case "not-entitled": {
      const who = refusal.approvers
        ? refusal.approvers.slice(0, 25).map(name).join(", ") || "nobody"
        : "any full member";
      const why =
        refusal.standing === "member"
          ? "You are not among those who may answer this"
          : `${STANDINGS[refusal.standing]} cannot answer this unless they are named`;
      return `${why}, so nothing changed. Who may: ${who}.`;
    }
    case "own-edit":
      return "You edited this text, so someone else has to approve it.";
    case "raised-amount":
      return "You raised the amount, so someone else has to approve it.";
    case "voted":
      return `${refusal.by ? `${name(refusal.by)} has already approved this in your name` : "You have already approved this"}. The remaining approvals must come from others.`;
    case "seat-taken":
      return `You stand in for ${name(refusal.principal)}, whose approval is already given or cannot count here.`;
    case "other-stage":
      return `This is now with ${refusal.stage}, which you are not part of, so your approval did not count.`;
    case "unchanged":
      return "The text is the same as before, so there is no new version.";
    case "stale":
      return `That ${refusal.what} was for version ${refusal.answered}, so it did not count. Please read version ${refusal.current} first.`;
    case "revising":
      return `Version ${refusal.answered} is being replaced, so your ${refusal.what} did not count. Please wait for the new version.`;
    case "closed":
      if (refusal.status === "expired")
        return "This request has expired, so nothing changed. Its requester can start it again.";
      return `This was already ${refusal.status}${refusal.by ? ` by ${name(refusal.by)}` : ""}, so nothing changed.`;
    case "invalid":
    case "damaged":
      return `That did not count. ${refusal.problem}`;
  }
}
