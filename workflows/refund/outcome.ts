import { z } from "zod";
import type { Proposal } from "./review/proposal.js";

/** How a ticket ended. */
export const Outcome = z.object({
  status: z.enum(["refunded", "pending", "no-refund"]),
  /** Markdown. */
  summary: z.string(),
  ticket: z.string().optional(),
  order: z.string().optional(),
  /** In minor units. */
  amount: z.int().optional(),
  currency: z.string().optional(),
  refundId: z.string().optional(),
});
export type Outcome = z.output<typeof Outcome>;

export function outcomeOf({ order, amount, triage }: Proposal, status: Outcome["status"], summary: string): Outcome {
  return { status, summary, ticket: triage?.ticket, order: order.id, amount, currency: order.currency };
}
