import { z } from "zod";

const Utterance = z.object({ speaker: z.string(), text: z.string() });
export type Utterance = z.output<typeof Utterance>;

export const Ending = z.enum(["done", "until", "user", "max-turns", "no-progress", "partial", "failed"]);
export type Ending = z.output<typeof Ending>;

/** The one output of an orchestration, and the schema for whatever takes it. */
export const OrchestrationResult = z.object({
  /** The answer, or as much of one as there is. */
  text: z.string(),
  ended: Ending,
  /** The prompt, then all that was said, without tool calls. */
  transcript: z.array(Utterance),
  /** The participants that `concurrent` went on without. */
  missing: z.array(z.object({ speaker: z.string(), error: z.string() })).optional(),
});
export type OrchestrationResult = z.output<typeof OrchestrationResult>;
