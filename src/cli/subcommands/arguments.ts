import { createReadStream } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type { Offer } from "../../runtime/subcommands.js";
import { CountersignError, messageOf } from "../../workflow/errors.js";
import { EntryError, optionOf, parseCommand, readEntries } from "../../workflow/form.js";
import type { SubcommandCall } from "../../workflow/office.js";
import { BAD_USAGE, FLAG, parse, TEXT } from "../arguments.js";
import { usageLine } from "./usage.js";

const COMMON = { sandbox: FLAG, json: FLAG, output: TEXT };

export interface CallArguments extends Pick<SubcommandCall<unknown>, "input" | "file"> {
  sandbox?: boolean;
  json?: boolean;
  output?: string;
}

/** The shell has split the words already, so a path stays whole, wherever it stands among the options. */
export async function readCall(offer: Offer, args: string[], cwd: string): Promise<CallArguments> {
  const { form, subcommand } = offer;
  const refusal = (problem: string): CountersignError =>
    new CountersignError(BAD_USAGE, `${problem} Write: countersign ${usageLine(offer)}`);
  const own = form.fields.map((field) => [optionOf(field), field.kind === "boolean" ? FLAG : TEXT] as const);
  const { values, positionals } = parse(args, { ...Object.fromEntries(own), ...COMMON });
  const path = subcommand.takesFile ? positionals.shift() : undefined;
  if (subcommand.takesFile && path === undefined) throw refusal("FILE is missing.");
  if (form.fields.length === 0 && positionals.length > 0)
    throw refusal(`"${positionals[0]}" is one argument too many.`);

  try {
    const entries = parseCommand(form, positionals.join(" "));
    for (const field of form.fields) {
      const given = (values as Record<string, string | boolean | undefined>)[optionOf(field)];
      if (given === undefined) continue;
      if (entries[field.name] !== undefined) throw new EntryError(field, "is given twice");
      entries[field.name] = String(given);
    }
    const input = readEntries(form, entries, subcommand.input);
    const { sandbox, json, output } = values;
    return { sandbox, json, output, input, file: path === undefined ? undefined : await fileAt(cwd, path) };
  } catch (error) {
    throw error instanceof EntryError ? refusal(error.message) : error;
  }
}

async function fileAt(cwd: string, given: string): Promise<CallArguments["file"]> {
  const path = resolve(cwd, given);
  try {
    await access(path, constants.R_OK);
    // A subcommand may read its file more than once, which a pipe does not allow.
    if (!(await stat(path)).isFile()) throw new Error("it is not a regular file.");
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT")
      throw new CountersignError("unreadable", `${given} cannot be read: there is no file ${path}.`, { cause });
    throw new CountersignError("unreadable", `${given} cannot be read: ${messageOf(cause)}`, { cause });
  }
  return { name: basename(path), open: () => createReadStream(path) };
}
