import { z } from "zod";
import { CountersignError } from "./errors.js";
import { suggest } from "./near-miss.js";
import { describeIssues } from "./values.js";

// Workflow files load with no type check, and a misspelt option that is passed over can switch a safeguard off.

/** A schema for each option, so that none can be added to the type alone. */
export type OptionSchemas<Options> = { [Key in keyof Options]-?: z.ZodType };

export const Callback = z.custom((given) => typeof given === "function", "expected a function");
export const Schema = having("safeParse", "a zod schema");
export const Text = z.string();
export const Texts = z.array(Text);
export const List = z.array(z.unknown());
export const Flag = z.boolean();
export const Signal = having("throwIfAborted", "an AbortSignal");
export const AnyModel = having("respond", "a model, such as openAI({ model })");
/** For an option that is checked where it is used. */
export const CheckedLater = z.unknown();

/** Whatever has this member. */
export function having(member: string, expected: string): z.ZodType {
  return z.custom((given) => Object(given)[member] !== undefined, `expected ${expected}`);
}

export function checkArgument(call: string, name: string, given: unknown, schema: z.ZodType): void {
  const { error } = schema.safeParse(given);
  if (error) refuse(`${call} cannot take this \`${name}\`: ${describeIssues(error)}.`);
}

export function checkOptions<Options extends object>(
  call: string,
  given: Options,
  schemas: OptionSchemas<NoInfer<Options>>,
): void {
  const known = Object.keys(schemas).filter((name) => !name.startsWith("~"));
  if (typeof given !== "object" || given === null || Array.isArray(given) || given instanceof Date)
    refuse(`${call} takes an object of options: ${known.join(", ")}.`);
  for (const [name, value] of Object.entries(given)) {
    if (value !== undefined && !Object.hasOwn(schemas, name))
      refuse(`${call} has no option "${name}". ${suggest(name, known)}`);
  }
  for (const [name, schema] of Object.entries<z.ZodType>(schemas))
    checkArgument(call, name, given[name as keyof Options], schema);
}

function refuse(message: string): never {
  throw new CountersignError("bad-argument", message);
}
