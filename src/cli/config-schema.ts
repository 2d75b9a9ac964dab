import { z } from "zod";
import { isTimeZone, WEEKDAYS } from "../review/calendar.js";
import { parseMoney } from "../review/money.js";
import { crossCheck } from "../review/settings.js";
import { milliseconds, Retention } from "../workflow/duration.js";

/** Text that `read` turns into a value, or into nothing if it is not what `expected` describes. */
function written<T>(expected: string, read: (text: string) => T | undefined): z.ZodType<T> {
  return z.unknown().transform((given, context) => {
    const value = given === null || typeof given === "object" ? undefined : read(String(given ?? "").trim());
    if (value === undefined) context.addIssue({ code: "custom", message: expected });
    return value as T;
  });
}

/** Slack's ids are in capitals. Only one that begins like `u0` cannot be a name, and so may be in lower case. */
function slackId(text: string, kinds: string): string | undefined {
  const id = /^[a-z]0/i.test(text) ? text.toUpperCase() : text;
  return new RegExp(`^[${kinds}][A-Z\\d]{2,}$`).test(id) ? id : undefined;
}

const Channel = written(`a channel's id, such as C012AB3CD, or its name in quotes, such as "#news"`, (text) =>
  /^#[^\s#@,]+$/.test(text) ? text.toLowerCase() : slackId(text, "CG"),
);

const Member = written(
  `a member's or a group's id, such as U012AB3CD, or a group in quotes, such as "@legal"`,
  (text) => (/^@[^\s#@,]+$/.test(text) ? text.toLowerCase() : slackId(text, "UWS")),
);

/** Also takes "a, b", or one item alone. */
function listOf<T>(item: z.ZodType<T>, expected: string): z.ZodType<T[]> {
  return z.preprocess((given) => (typeof given === "string" ? given.split(",") : given), z.array(item, expected));
}

const People = listOf(Member, "a list of people and groups");

const Switch = written("true or false", (text) => z.stringbool().safeParse(text).data);

const Duration = written("a duration with its unit, such as 30min, 4h or 7d", (text) => {
  try {
    return milliseconds(text);
  } catch {
    return undefined;
  }
});

const LongerThanZero = Duration.refine((span) => span > 0, "longer than 0");

const SlashCommand = written("a slash command of at most 32 characters, such as /draft", (text) =>
  /^\/?[\p{L}\d_-]{1,31}$/u.test(text) ? text.toLowerCase().replace(/^\/?/, "/") : undefined,
);

const Price = z.number("a plain number: the price of a million tokens").min(0, "0 or more");

const Count = written("a whole number, 1 or more", (text) =>
  /^[1-9](?:\d{0,14}|\d{0,2}(?:[,_]\d{3}){1,4})$/.test(text) ? Number(text.replace(/[,_]/g, "")) : undefined,
).optional();

/** A heading with nothing under it, or with all of that commented out, sets nothing. */
function heading<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((given) => given ?? {}, schema);
}

/** For a key that it does not know, its issue's message lists those it does. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const keys = Object.keys(shape).join(", ");
  const error = ({ code }: { code: string }): string =>
    code === "unrecognized_keys" ? keys : `a group of "key: value" settings (${keys})`;
  return heading(z.strictObject(shape, { error }));
}

function byName<Schema extends z.ZodType>(schema: Schema): z.ZodType<Record<string, z.output<Schema>>> {
  return heading(z.record(z.string(), schema, "a group of names, each with its settings under it"));
}

const Deadline = written("a duration with its unit, such as 4h or 7d, or never", (text) =>
  /^never$/i.test(text) ? ("never" as const) : LongerThanZero.safeParse(text).data,
);

const Quorum = written("a whole number, 1 or more", (text) => (/^[1-9]\d{0,2}$/.test(text) ? Number(text) : undefined));

const Amount = written("an amount and its currency, with no separator for thousands, such as 500 USD", (text) => {
  const money = parseMoney(text);
  return money && `${money.value} ${money.currency}`;
});

const TimeZone = written("a time zone, such as Europe/Berlin", (text) => (isTimeZone(text) ? text : undefined));

const Weekday = written("a day of the week, such as mon", (text) =>
  /^[a-z]+$/i.test(text) ? WEEKDAYS.find((day) => text.toLowerCase().startsWith(day)) : undefined,
);

const SomePeople = People.refine((people) => people.length > 0, "at least one person or group").optional();
const stage = { approvers: SomePeople, quorum: Quorum.optional() };
const StageName = written("a name of at most 40 characters", (text) => (text && text.length <= 40 ? text : undefined));
const signatories = {
  ...stage,
  stages: z
    .array(section({ name: StageName.optional(), ...stage }), "a list of stages")
    .min(1, "at least one stage")
    .max(10, "at most 10 stages")
    .optional(),
};

const Review = section({
  channel: Channel.optional(),
  ...signatories,
  selfApproval: Switch.optional(),
  editorApproval: Switch.optional(),
  standIns: SomePeople,
  remindAfter: Deadline.optional(),
  escalateAfter: LongerThanZero.optional(),
  escalateTo: SomePeople,
  expireAfter: Deadline.optional(),
});

const workflowKeys = {
  enabled: Switch.optional(),
  command: SlashCommand.optional(),
  review: Review.optional(),
  policies: byName(Review).optional(),
  tiers: z.array(section({ above: Amount, ...signatories }), "a list of tiers").optional(),
  publish: section({ channel: Channel.optional() }).optional(),
};

/** Other keys pass for now: they may be the workflow's own. */
const WorkflowConfig = heading(
  z.looseObject(workflowKeys, `a group of "key: value" settings (${Object.keys(workflowKeys).join(", ")})`),
).superRefine(crossCheck);

/** countersign.yml. Each message completes the sentence "… must be". */
export const ConfigSchema = section({
  admins: People.default([]),
  stalledAfter: Duration.default(milliseconds("24h")),
  timeZone: TimeZone.optional(),
  workingDays: listOf(Weekday, "a list of days, such as [mon, tue]")
    .refine((days) => days.length > 0, "at least one day")
    .optional(),
  retainFor: Retention.pipe(LongerThanZero).optional(),
  audit: section({ sealChannel: Channel.optional() }).optional(),
  limits: section({ startsPerMinute: Count, modelCalls: Count, tokensPerDay: Count }).optional(),
  prices: byName(section({ input: Price, output: Price })).default({}),
  workflows: byName(WorkflowConfig).default({}),
});
