import { z } from "zod";

/** What one installation allows, whatever the workflow. */
export interface RuntimeLimits {
  /** Runs that one person or API token may start in a minute, in each process. `runtime.start` is not counted. */
  startsPerMinute: number;
  /** Model calls under way at once, in each process. Others wait their turn. */
  modelCalls: number;
  /** Input and output tokens of all runs together, from one midnight UTC to the next. */
  tokensPerDay: number;
}

export const DEFAULT_RUNTIME_LIMITS: RuntimeLimits = { startsPerMinute: 120, modelCalls: 32, tokensPerDay: 50_000_000 };

const Count = z.int().positive().optional();
export const RuntimeLimitsSchema = z.strictObject({ startsPerMinute: Count, modelCalls: Count, tokensPerDay: Count });

export function limitOf(limits: Partial<RuntimeLimits> | undefined, name: keyof RuntimeLimits): number {
  return limits?.[name] ?? DEFAULT_RUNTIME_LIMITS[name];
}
