import { z } from "zod";

export const LONGEST_WAIT = 240;

export const Version = z.strictObject({
  title: z.string().max(2000).regex(/\S/, "must not be blank").describe("What is asked, as plain text."),
  body: z.string().max(500_000).default("").describe("Markdown. All that the approval will cause belongs here."),
  final: z.boolean().optional().describe("true: it can only be approved or rejected, not sent back with feedback."),
});
export type Version = z.output<typeof Version>;

export const NewReview = Version.extend({
  policy: z.string().max(200).optional().describe("A name under workflows.approval.policies in the configuration."),
  webhook: z.string().max(200).optional().describe("A name under workflows.approval.webhooks in the configuration."),
});
export type NewReview = z.output<typeof NewReview>;

export const Review = z.object({
  id: z.string(),
  status: z.enum(["pending", "approved", "revise", "rejected", "expired", "cancelled"]),
  version: z.int().describe("The version that the status is about, and whose text follows."),
  digest: z.string().describe("SHA-256 of the JSON of body, final (if it was sent) and title, in that order."),
  title: z.string(),
  body: z.string(),
  final: z.boolean().optional(),
  policy: z.string().optional(),
  by: z.array(z.string()).describe("The Slack ids of those who decided: for an approval, all who voted."),
  decidedAt: z.string().meta({ format: "date-time" }).optional(),
  feedback: z.string().optional().describe("What to change, or why it was rejected."),
  problem: z.string().optional().describe("Why a pending review is stalled, such as a card that cannot be posted."),
});
export type Review = z.output<typeof Review>;
