import { type ParseArgsConfig, parseArgs } from "node:util";
import { CountersignError, messageOf } from "../workflow/errors.js";
import { suggest } from "../workflow/near-miss.js";

type Options = NonNullable<ParseArgsConfig["options"]>;
type Values<O extends Options> = ReturnType<typeof parseArgs<{ options: O; allowPositionals: true }>>["values"];

export const FLAG = { type: "boolean" } as const;
export const TEXT = { type: "string" } as const;

export const BAD_USAGE = "bad-usage";

/** A mistake in the command line that the command's help clears up. */
export class Misuse extends CountersignError {}

export function misuse(problem: string): Misuse {
  return new Misuse(BAD_USAGE, problem);
}

/** The action that the first word names, and the other words. Options alone are for `list`. */
export function actionIn<Action>(command: string, actions: Map<string, Action>, words: string[]): [Action, string[]] {
  const [name = "", ...args] = words[0]?.startsWith("-") === false ? words : ["list", ...words];
  const action = actions.get(name);
  if (!action) throw misuse(`There is no command "${command} ${name}". ${suggest(name, [...actions.keys()])}`);
  return [action, args];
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
    const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
    const known = Object.keys(options).map((name) => `--${name}`);
    for (const token of tokens) {
      if (token.kind !== "option" || known.includes(token.rawName)) continue;
      throw misuse(`There is no option ${token.rawName}. ${suggest(token.rawName, known)}`);
    }
    // Node's first sentence names the fault, and the rest is about its own syntax.
    throw misuse(`${messageOf(error).split(/\.(?:\s|$)/)[0]}.`);
  }
}
