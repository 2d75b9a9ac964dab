import type { Offer } from "../../runtime/subcommands.js";
import { CountersignError } from "../../workflow/errors.js";
import { type Field, parseCommand, readEntries } from "../../workflow/form.js";
import type { Json } from "../../workflow/json.js";

/** Phones and Macs turn "--" into a dash. */
const OPTION = /(?<!\S)(?:--|[—–])[a-z]/i;

/** Takes the text that no option claims, which a subcommand has no use for. */
const UNCLAIMED: Field = { name: " ", label: "", required: true, kind: "text", options: [] };

/** The words before the first option, as names are written, and the rest. */
export function splitCall(text: string): { words: string; options: string } {
  const at = OPTION.exec(text)?.index ?? text.length;
  return { words: text.slice(0, at).trim().toLowerCase().replace(/\s+/g, " "), options: text.slice(at) };
}

/** The unparsed input that the options spell. Throws a `CountersignError` if they do not fit. */
export function inputOf({ form, subcommand }: Offer, options: string): Json {
  const entries = parseCommand({ fields: [UNCLAIMED, ...form.fields], single: false }, options);
  const [stray] = String(entries[UNCLAIMED.name] ?? "").split(/\s/);
  if (stray) throw new CountersignError("bad-input", `There is no option ${stray}.`);
  return readEntries(form, entries, subcommand.input);
}

export function usageIn({ name, form }: Offer): string {
  const options = form.fields.map((field) => (field.required ? `--${field.name} …` : `[--${field.name} …]`));
  return [name, ...options].join(" ");
}
