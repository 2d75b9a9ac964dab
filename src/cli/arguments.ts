import { type ParseArgsConfig, parseArgs } from "node:util";
import { CountersignError, messageOf } from "../workflow/errors.js";

type Options = NonNullable<ParseArgsConfig["options"]>;
type Values<O extends Options> = ReturnType<typeof parseArgs<{ options: O; allowPositionals: true }>>["values"];

export const BAD_USAGE = "bad-usage";

export function misuse(problem: string): CountersignError {
  return new CountersignError(BAD_USAGE, `${problem} See countersign --help.`);
}

/** A command's options, and its operands under the given names. */
export function readArguments<const O extends Options, const Name extends string = never>(
  args: string[],
  options: O,
  operands: readonly Name[] = [],
): Values<O> & Record<Name, string> {
  const { values, positionals } = parse(args, options);
  const [missing, extra] = [operands[positionals.length], positionals[operands.length]];
  if (missing !== undefined) throw misuse(`${missing.toUpperCase()} is missing.`);
  if (extra !== undefined) throw misuse(`"${extra}" is one argument too many.`);
  const named = Object.fromEntries(operands.map((name, index) => [name, positionals[index]]));
  return { ...values, ...(named as Record<Name, string>) };
}

export function wholeNumber(option: string, text: string, least: number): number {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw misuse(`${option} takes a whole number from ${least} up, not "${text}".`);
}

export function parse<O extends Options>(args: string[], options: O): { values: Values<O>; positionals: string[] } {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    // Node's first sentence names the fault, and the rest is about its own syntax.
    throw misuse(`${messageOf(error).split(/\.(?:\s|$)/)[0]}.`);
  }
}
