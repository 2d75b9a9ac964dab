import { heldRejection } from "../../review/judge.js";
import type { RequestHead } from "../../review/request.js";
import { iso } from "../../runtime/reports/views.js";
import type { Database } from "../../store/database.js";
import { withContent } from "../../store/requests.js";
import { runStore } from "../../store/run-store.js";
import type { Run, RunStatus } from "../../store/runs.js";
import type { Review, Version } from "./review-schemas.js";

/** "revise" is said only once the run can take the next version, and "approved" only once nothing can undo it. */
export function statusOf(run: RunStatus, { status }: RequestHead): Review["status"] {
  switch (run) {
    case "completed":
      return status === "approved" ? "approved" : "cancelled";
    case "waiting":
      return status === "revised" ? "revise" : "pending";
    case "running":
    case "stalled":
      return "pending";
    default:
      return run;
  }
}

/** The text is the stored subject, checked against the digest that people answered to. */
export async function describeReview(
  db: Database,
  run: Run,
  head: RequestHead,
  status: Review["status"],
): Promise<Review> {
  const { subject, version, digest, votes, answer: given, held } = await withContent(runStore(db, run.id), head);
  const review = { id: run.id, status, version, digest, ...(subject as Version), policy: run.origin?.policy };
  // A rejection need not wait for the next version.
  const answer = (status === "rejected" && heldRejection(held)) || given;
  if (status === "pending") return { ...review, by: [] };
  if (status === "expired" || status === "cancelled" || !answer)
    return { ...review, by: [], decidedAt: iso(run.since) };
  const decidedAt = iso(answer.at);
  if (status === "approved") return { ...review, by: votes.map(({ by }) => by), decidedAt };
  return { ...review, by: [...new Set([answer.by, ...(answer.with ?? [])])], decidedAt, feedback: answer.feedback };
}
