import { z } from "zod";
import { type Calendar, isTimeZone, WEEKDAYS } from "../review/calendar.js";
import type { Person } from "../review/policy.js";
import { type WorkflowSettings, WorkflowSettingsSchema } from "../review/settings.js";
import { AnyModel, CheckedLater, Flag, having, type OptionSchemas, Text } from "../workflow/arguments.js";
import type { Publication, Receipt, Services } from "../workflow/context.js";
import { type Duration, milliseconds, Retention } from "../workflow/duration.js";
import { CountersignError } from "../workflow/errors.js";
import type { Graph } from "../workflow/graph.js";
import { suggest } from "../workflow/near-miss.js";
import { describeIssues } from "../workflow/values.js";
import type { Clock } from "./clock.js";
import { type RuntimeLimits, RuntimeLimitsSchema } from "./limits/settings.js";

/** Says who a person is. If it throws, their approval does not count. */
export interface Directory {
  /** `among` holds the approvers that the policy names, people and groups alike. */
  lookUp(id: string, among: readonly string[]): Promise<Person>;
  /** A group's members, or `undefined` for a person. With it, a policy that nobody can satisfy is reported. */
  membersOf?(id: string): Promise<string[] | undefined>;
}

export interface Publisher {
  /** Publishes once per key, however often it is called. */
  publish(runId: string, key: string, publication: Publication, signal: AbortSignal): Promise<Receipt>;
}

/** The part of a pino logger that is used. */
export type Logger = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;

/** Per million tokens, by model. */
export type Prices = Record<string, { input: number; output: number }>;

export interface RuntimeOptions extends Services, Calendar {
  /** A SQLite file's path, ":memory:", or a `postgres://` address that several runtimes can share. */
  database: string;
  workflows: readonly { graph: Graph }[];
  /** By workflow name. */
  settings?: Record<string, WorkflowSettings | (WorkflowSettings & Record<string, unknown>)>;
  /** By default everyone is a full member, in no group. */
  directory?: Directory;
  /** Where `ctx.publish` posts. */
  publisher?: Publisher;
  prices?: Prices;
  limits?: Partial<RuntimeLimits>;
  /** Ended runs are forgotten after this long. Default: never. */
  retainFor?: Duration;
  /** Tells workflows that nothing real may be touched. */
  rehearsal?: boolean;
  clock?: Clock;
  log?: Logger;
}

/** A builder has `graph` too, as a method. */
export const BuiltWorkflow = z.custom(
  (given) => Object(given).graph?.nodes,
  "expected a workflow, with .build() called",
);

/** What agents add to the options. */
const SERVICES = { model: AnyModel.optional(), "~limited": CheckedLater };

export const ENGINE_OPTIONS: OptionSchemas<Omit<RuntimeOptions, "database" | "workflows">> = {
  ...SERVICES,
  settings: z.record(Text, CheckedLater).optional(),
  directory: having("lookUp", "a directory, with `lookUp`").optional(),
  publisher: having("publish", "a publisher, with `publish`").optional(),
  prices: z.record(Text, z.object({ input: z.number(), output: z.number() })).optional(),
  limits: CheckedLater,
  timeZone: CheckedLater,
  workingDays: CheckedLater,
  retainFor: Retention.transform((given) => milliseconds(given as Duration)).optional(),
  rehearsal: Flag.optional(),
  clock: having("after", "a clock").optional(),
  log: having("warn", "a logger").optional(),
};

/** Settings under a wrong name would leave a workflow with no approvers named, so that anyone could approve. */
export function checkSettingsApply(
  settings: RuntimeOptions["settings"] = {},
  workflows: RuntimeOptions["workflows"],
): void {
  const names = workflows.map(({ graph }) => graph.name);
  const without = names.filter((name) => !Object.hasOwn(settings, name));
  const stray = Object.keys(settings).find((name) => !names.includes(name));
  if (stray !== undefined && without.length > 0)
    throw new CountersignError("config", `settings.${stray} is not a workflow here. ${suggest(stray, without)}`);
}

const CalendarSchema = z.object({
  timeZone: z.string().refine(isTimeZone, "must be a time zone such as Europe/Berlin").optional(),
  workingDays: z.array(z.enum(WEEKDAYS)).min(1).optional(),
});

export function checkSettings(
  options: Pick<RuntimeOptions, "settings" | "limits" | keyof Calendar>,
  graphs: ReadonlyMap<string, Graph>,
): void {
  // What a workflow that is not installed would make of its keys cannot be known.
  const schemaFor = (name: string): z.ZodType => {
    const graph = graphs.get(name);
    return graph ? WorkflowSettingsSchema.safeExtend(graph.settings?.shape ?? {}) : WorkflowSettingsSchema.loose();
  };
  const settings = z.object(
    Object.fromEntries(Object.keys(options.settings ?? {}).map((name) => [name, schemaFor(name)])),
  );
  const { error } = CalendarSchema.extend({
    settings: settings.optional(),
    limits: RuntimeLimitsSchema.optional(),
  }).safeParse(options);
  if (error) throw new CountersignError("config", `The runtime's options are not valid: ${describeIssues(error)}`);
}
