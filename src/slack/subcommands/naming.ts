import type { Offer } from "../../runtime/subcommands.js";
import { CountersignError } from "../../workflow/errors.js";
import { type Field, optionOf, parseCommand, readEntries } from "../../workflow/form.js";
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

/**
 * The subcommand that a slash command's text calls, and its options. The text is a name, then at most one word for its
 * first required field, then options. Any other text, even if it begins with such a name, is for a run.
 */
export function callIn(offers: Offer[], text: string): { offer: Offer; options: string } | undefined {
  const { words, options } = splitCall(text);
  const named = offers.find(({ name }) => name === words);
  if (named) return { offer: named, options };
  const typed = text
    .slice(0, text.length - options.length)
    .trim()
    .split(/\s+/);
  const operand = typed.pop();
  const offer = offers.find(({ name }) => name === typed.join(" ").toLowerCase());
  const field = offer && operandOf(offer);
  return offer && field && { offer, options: `--${field.name} ${operand} ${options}` };
}

export function usageIn(offer: Offer): string {
  const operand = operandOf(offer);
  const options = offer.form.fields
    .filter((field) => field !== operand)
    .map((field) => (field.required ? `--${optionOf(field)} …` : `[--${optionOf(field)} …]`));
  return [offer.name, operand?.name.toUpperCase() ?? [], options].flat().join(" ");
}

/** The text that comes with a file takes options only. */
function operandOf({ form, subcommand }: Offer): Field | undefined {
  return subcommand.takesFile ? undefined : form.fields.find(({ required }) => required);
}
