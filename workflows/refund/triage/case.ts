import { z } from "zod";
import { Order } from "../orders/order.js";

export const Reason = z.enum([
  "duplicate charge",
  "wrong amount",
  "not received",
  "damaged or faulty",
  "cancelled or returned",
  "technical problem",
  "other",
]);

/** A ticket as a model has read it. Nothing in it has been checked. */
export const Ticket = z.object({ ticket: z.string(), reason: Reason, claims: z.array(z.string()) });

export const Case = Ticket.extend({
  /** Absent if the requester said that the ticket is about no order. */
  order: Order.optional(),
  /** Payments that the ticket names. */
  named: z.array(z.string()),
});
export type Case = z.output<typeof Case>;

/** The key of the case in the run's state, where it is safe from specialists that fail. */
export const CASE = "case";

export const Verdict = z.enum(["supported", "contradicted", "not checked"]);

/** A specialist's view of one claim. The verdict is a model's; the evidence is the records' own wording. */
export const Finding = z.object({ source: z.string(), verdict: Verdict, evidence: z.array(z.string()) });
export type Finding = z.output<typeof Finding>;

export const Triage = z.object({
  ticket: z.string(),
  claims: z.array(z.object({ claim: z.string(), findings: z.array(Finding) })),
  /** What makes the picture partial. */
  gaps: z.array(z.string()),
  recommendation: z.string(),
});
export type Triage = z.output<typeof Triage>;
