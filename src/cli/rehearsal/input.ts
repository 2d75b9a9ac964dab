import { CountersignError, messageOf } from "../../workflow/errors.js";
import { EntryError, formOf, jsonSchemaOf, parseCommand, readEntries, usageOf } from "../../workflow/form.js";
import type { Graph } from "../../workflow/graph.js";
import { BAD_USAGE } from "../arguments.js";

/** A workflow's input, from the text of its slash command or from JSON. */
export function readInput({ name, start }: Graph, text: string): unknown {
  const form = formOf(jsonSchemaOf(start.input));
  const takesText = form.single && form.fields[0]?.kind === "text";
  try {
    if (!takesText && (form.single ? /^\[.*\]$/s : /^\{.*\}$/s).test(text.trim())) return JSON.parse(text);
    return readEntries(form, parseCommand(form, text), start.input);
  } catch (cause) {
    if (cause instanceof SyntaxError) {
      throw new CountersignError(BAD_USAGE, `The input looks like JSON, but is not: ${messageOf(cause)}`, { cause });
    }
    if (!(cause instanceof EntryError)) throw cause;
    throw new CountersignError(BAD_USAGE, `${cause.message} Write: countersign run ${name} ${usageOf(form)}`, {
      cause,
    });
  }
}
