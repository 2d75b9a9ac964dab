import { z } from "zod";
import { type Duration, milliseconds } from "../workflow/duration.js";
import { parseMoney } from "./money.js";

export interface StageSettings {
  name?: string;
  /** People and groups. Default: any full member for content, and nobody for money. */
  approvers?: string[];
  /** How many distinct people must approve. Default: 1. */
  quorum?: number;
}

/** One stage, or several in order. */
export interface Signatories extends Omit<StageSettings, "name"> {
  stages?: StageSettings[];
}

export interface ReviewSettings extends Signatories {
  channel?: string;
  selfApproval?: boolean;
  editorApproval?: boolean;
  /** For money: the only people and groups who may stand in for an approver. */
  standIns?: string[];
  remindAfter?: Duration | "never";
  escalateAfter?: Duration;
  escalateTo?: string[];
  expireAfter?: Duration | "never";
}

/** For amounts above `above`, such as "500 USD". `stages` replaces all stages; the other keys change the last one. */
export interface Tier extends Signatories {
  above: string;
}

export interface WorkflowSettings {
  review?: ReviewSettings;
  /** Variations of `review` that a program may pick by name. */
  policies?: Record<string, ReviewSettings>;
  tiers?: Tier[];
  publish?: { channel?: string };
}

/** The settings with a named policy laid over `review`. Under one that is gone, nobody can approve. */
export function underPolicy(settings: WorkflowSettings, name: string | undefined): WorkflowSettings {
  if (name === undefined) return settings;
  const { review = {}, policies = {} } = settings;
  const policy = (Object.hasOwn(policies, name) && policies[name]) || { approvers: [] };
  const { approvers, quorum, stages, ...rules } = review;
  const signatories = policy.stages ? {} : { approvers, quorum, stages: policy.approvers ? undefined : stages };
  return { ...settings, review: { ...rules, ...signatories, ...policy } };
}

/** Mistakes that take more than one key to see. Each message completes the sentence "… must be". */
export function crossCheck(settings: WorkflowSettings, context: z.RefinementCtx): void {
  const { tiers = [], policies = {} } = settings;
  const reviews = [undefined, ...Object.keys(policies)].map((name) => ({
    path: name === undefined ? ["review"] : ["policies", name],
    given: underPolicy(settings, name).review ?? {},
  }));
  const refuse = (path: (string | number)[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  const all = [...reviews, ...tiers.map((given, index) => ({ path: ["tiers", index], given }))];
  for (const { path, given } of all) {
    for (const key of ["approvers", "quorum"] as const) {
      if (given.stages && given[key] !== undefined) refuse([...path, key], "inside a stage, since there are stages");
    }
  }
  for (const { path, given } of reviews) {
    if (given.escalateAfter !== undefined && !given.escalateTo?.length)
      refuse([...path, "escalateAfter"], "set together with escalateTo");
    if (given.escalateTo && given.escalateAfter === undefined)
      refuse([...path, "escalateTo"], "set together with escalateAfter");
  }
  const thresholds = tiers.map(({ above }) => JSON.stringify(parseMoney(above)));
  for (const [index, threshold] of thresholds.entries()) {
    if (thresholds.indexOf(threshold) < index) refuse(["tiers", index, "above"], "different from every other tier's");
  }
}

const People = z.array(z.string().min(1)).optional();
const Span = z.union([z.number(), z.string()]).refine((given) => milliseconds(given) > 0, "must be longer than 0");
const Deadline = z.union([z.literal("never"), Span]).optional();
const stage = { approvers: People, quorum: z.int().min(1).optional() };
const signatories = {
  ...stage,
  stages: z
    .array(z.strictObject({ name: z.string().optional(), ...stage }))
    .min(1)
    .optional(),
};

const Review = z.strictObject({
  ...signatories,
  channel: z.string().optional(),
  selfApproval: z.boolean().optional(),
  editorApproval: z.boolean().optional(),
  standIns: People,
  remindAfter: Deadline,
  escalateAfter: Span.optional(),
  escalateTo: People,
  expireAfter: Deadline,
});

/** Strict, because a misspelt `approvers` would let anyone approve. */
export const WorkflowSettingsSchema = z
  .strictObject({
    review: Review.optional(),
    policies: z.record(z.string(), Review).optional(),
    tiers: z
      .array(
        z.strictObject({ above: z.string().refine(parseMoney, 'must be an amount such as "500 USD"'), ...signatories }),
      )
      .optional(),
    // The configuration file's entry can be passed as it is.
    command: z.string().optional(),
    enabled: z.boolean().optional(),
    publish: z.strictObject({ channel: z.string().optional() }).optional(),
  })
  .superRefine((settings, context) => crossCheck(settings as WorkflowSettings, context));
