import { createHash } from "node:crypto";
import { z } from "zod";
import { Format, Rules } from "./settings.js";

const LONGEST_TEXT = 500_000;

/** What the requester fills in. */
export const Brief = z.object({
  topic: z.string().trim().min(1).max(20_000).describe("What should the text be about?"),
  style: z.string().max(300).optional().describe("For example: formal, playful, two sentences"),
  audience: z.string().max(300).optional().describe("For example: customers, the sales team"),
  preview: z.boolean().optional().describe("Polish it in private before you send it for review"),
  notes: z
    .string()
    .max(LONGEST_TEXT)
    .optional()
    .meta({ title: "Source notes", description: "Facts for the writer to work from", inputs: 3 }),
  text: z
    .string()
    .max(LONGEST_TEXT)
    .regex(/\S/)
    .optional()
    .meta({ title: "Finished text", description: "Reviewed as it is: no AI rewrites it unasked", inputs: 5 }),
});

const Points = z.number().min(0).max(100);
export const Score = z.object({
  clarity: Points,
  completeness: Points,
  accuracy: Points,
  structure: Points,
  overall: Points,
  feedback: z.string(),
});

/** What is approved: the text and all the places it goes to. Later configuration cannot move it. */
export const Draft = Brief.extend({
  text: z.string(),
  /** It came as finished text. */
  submitted: z.boolean().optional(),
  /** All feedback so far, so that one revision does not undo another. */
  feedback: z.array(z.string()),
  /** `of` is the digest of the text that was scored. Without `score`, the AI reviewer's answer was unreadable. */
  assessment: z.object({ of: z.string(), passMark: z.number(), score: Score.optional() }).optional(),
  sources: z.array(z.string()).optional(),
  rules: Rules.optional(),
  channel: z.string().optional(),
  attach: z.array(Format).optional(),
  folder: z.object({ path: z.string(), run: z.string() }).optional(),
  /** An address may hold a secret, so only its digest is kept. */
  webhook: z.object({ shown: z.string(), digest: z.string() }).optional(),
  rehearsal: z.boolean().optional(),
});

export type Brief = z.output<typeof Brief>;
export type Score = z.output<typeof Score>;
export type Draft = z.output<typeof Draft>;

export function passed({ assessment }: Draft): boolean {
  return assessment?.score !== undefined && assessment.score.overall >= assessment.passMark;
}

export function needsEditor(draft: Draft): boolean {
  return !draft.submitted && !passed(draft);
}

/** The heading that the text begins with, or else the topic. */
export function titleOf({ text, topic }: Draft): string {
  const heading = /^#{1,6} (.+)/.exec(text.trimStart())?.[1]?.replace(/[*`]/g, "");
  return shortened(heading?.trim() || topic, 120);
}

export function shortened(text: string, length: number): string {
  const characters = [...text.replace(/\s+/g, " ").trim()];
  return characters.slice(0, length).join("") + (characters.length > length ? "…" : "");
}

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
