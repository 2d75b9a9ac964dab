import { z } from "zod";
import { RUN_STATUSES } from "../../store/runs.js";

const Time = z.string().meta({ format: "date-time" });

export const IdempotencyKey = z
  .string()
  .min(1)
  .max(255)
  .optional()
  .describe("Sending the same key and content again starts nothing, and gives the first call's run.");

export const NewRun = z.strictObject({
  workflow: z.string().max(200),
  input: z.unknown().optional().describe("Whatever the workflow's input schema takes."),
  title: z
    .string()
    .max(200)
    .optional()
    .describe("For lists. Default: the input if it is text, else the first card's title."),
});
export type NewRun = z.output<typeof NewRun>;

export const Workflows = z.object({
  workflows: z.array(z.object({ name: z.string(), input: z.looseObject({}).describe("Its JSON Schema.") })),
});

const RunSummary = z.object({
  id: z.string(),
  workflow: z.string(),
  title: z.string(),
  requester: z.string().describe("A person's Slack id, or token:NAME."),
  status: z.enum(RUN_STATUSES),
  startedAt: Time,
  since: Time.describe("When it reached its status."),
  stall: z
    .object({
      cause: z.string(),
      message: z.string(),
      node: z.string().optional(),
      effect: z.string().optional().describe("The effect whose outcome is unknown."),
      issue: z.int().optional(),
    })
    .optional(),
  retryAt: Time.optional().describe("When a stalled run tries again by itself."),
  parent: z.string().optional().describe("The run that this one was resumed from."),
  usage: z.object({ inputTokens: z.number(), outputTokens: z.number(), cost: z.number() }),
});

const OpenRequest = z.looseObject({
  id: z.string(),
  kind: z.enum(["review", "question"]),
  version: z.int(),
  subject: z.unknown(),
  digest: z.string(),
  view: z.looseObject({ title: z.string(), body: z.string() }),
  approvers: z.array(z.string()).optional().describe("Whom it waits for. Absent: any full member."),
  approvedBy: z.array(z.string()),
  openedAt: Time,
  expiresAt: Time.optional(),
});

export const RunView = RunSummary.extend({
  requests: z.array(OpenRequest),
  outputs: z.array(z.unknown()),
  notice: z.string().optional().describe("Only in the answer to a start: that the day's tokens are used up."),
});
export type RunView = z.output<typeof RunView>;

const Trouble = z.object({
  cause: z.string(),
  message: z.string(),
  since: Time,
  request: z.string().optional(),
  waitingFor: z.array(z.string()).optional(),
  remedies: z.array(z.string()),
});

export const RunPage = z.object({
  runs: z.array(RunSummary.extend({ trouble: Trouble.optional().describe("Only in the stalled list.") })),
  next: z.string().optional().describe("The cursor of the next page, if there is one."),
});

export const Checkpoints = z.object({
  checkpoints: z.array(z.object({ step: z.int(), at: Time, ready: z.array(z.string()), waiting: z.array(z.string()) })),
});
