import type { InputBlock, KnownBlock, PlainTextOption } from "@slack/web-api";
import { z } from "zod";
import type { Entries, Field, Form } from "../../workflow/form.js";
import { type Piece, piecesOf } from "../text/pieces.js";
import { plain } from "./blocks.js";

export const LONGEST_INPUT = 3000;
const MOST_OPTIONS = 100;
const LONGEST_GAP = 20;
const CONTINUED = "An input holds 3,000 characters. Go on here with the next paragraph.";

const Picked = z.object({ value: z.string() });
const InputState = z.object({
  value: z.string().nullish(),
  selected_date: z.string().nullish(),
  selected_user: z.string().nullish(),
  selected_users: z.array(z.string()).nullish(),
  selected_conversation: z.string().nullish(),
  selected_option: Picked.nullish(),
  selected_options: z.array(Picked).nullish(),
});
export const ViewValues = z.record(z.string(), z.record(z.string(), InputState));
export type ViewValues = z.output<typeof ViewValues>;

/** An input for each field, with the field's name as its block id. A long text goes on in further inputs. */
export function formBlocks({ fields }: Form, entries: Entries = {}): KnownBlock[] {
  return fields.flatMap((field) => {
    const initial = [entries[field.name] ?? initialOf(field)].flat();
    const [first, ...rest] = partsOf(field, initial.join("\n"));
    const input: InputBlock = {
      type: "input",
      block_id: field.name,
      label: plain(field.label, 2000),
      ...(field.hint && { hint: plain(field.hint, 2000) }),
      optional: !field.required,
      element: elementFor(field, first && rest.length > 0 ? [first.text] : initial),
    };
    const continuations = rest.map(
      ({ gap, text }, index): InputBlock => ({
        type: "input",
        // The white space at which a text was cut travels in the id, because Slack trims what inputs hold.
        block_id: `${partId(field, index + 2)}${encodeURIComponent(gap.slice(0, LONGEST_GAP))}`,
        label: plain(`${field.label}, part ${index + 2}`, 2000),
        ...(index === 0 && { hint: plain(CONTINUED, 2000) }),
        optional: true,
        element: elementFor(field, [text]),
      }),
    );
    return [input, ...continuations];
  });
}

function partsOf({ inputs = 1 }: Field, text: string): Piece[] {
  const pieces = text.length > LONGEST_INPUT ? piecesOf(text) : [{ gap: "", text }];
  return Array.from(
    { length: Math.max(inputs, pieces.length) },
    (_, index) => pieces[index] ?? { gap: "\n\n", text: "" },
  );
}

function partId({ name }: Field, part: number): string {
  return `${name}~${part}~`;
}

function wholeText(field: Field, values: ViewValues): string | undefined {
  let whole = values[field.name]?.value?.value ?? undefined;
  for (let part = 2; ; part++) {
    const prefix = partId(field, part);
    const id = Object.keys(values).find((each) => each.startsWith(prefix));
    if (!id) return whole;
    const text = values[id]?.value?.value;
    if (text) whole = (whole ?? "").trimEnd() + decodeURIComponent(id.slice(prefix.length)) + text;
  }
}

export function entriesOf({ fields }: Form, values: ViewValues): Entries {
  return Object.fromEntries(
    fields.map((field) => {
      const { selected_date, selected_option, selected_options } = values[field.name]?.value ?? {};
      // An option's value is its place in the list, since Slack limits a value's length.
      const picked = ({ value: index }: { value: string }): string => choicesOf(field)[Number(index)] ?? "";
      const several = selected_options?.length ? selected_options.map(picked) : undefined;
      return [
        field.name,
        wholeText(field, values) ?? selected_date ?? (selected_option ? picked(selected_option) : several),
      ];
    }),
  );
}

function choicesOf({ kind, options }: Field): string[] {
  return kind === "boolean" ? ["Yes", "No"] : options.map(String);
}

function initialOf({ kind, initial }: Field): string[] {
  if (initial === undefined || initial === null) return [];
  if (kind === "json") return [JSON.stringify(initial)];
  return kind === "boolean" ? [initial ? "Yes" : "No"] : [initial].flat().map(String);
}

function elementFor(field: Field, initial: string[]): InputBlock["element"] {
  const action_id = "value";
  const text = initial.join("\n");
  const choices = choicesOf(field);
  if (choices.length > 0 && choices.length <= MOST_OPTIONS) {
    const options = choices.map(
      (choice, index): PlainTextOption => ({ text: plain(choice, 75), value: String(index) }),
    );
    const chosen = options.filter((_, index) =>
      initial.some((entry) => entry.toLowerCase() === choices[index]?.toLowerCase()),
    );
    if (field.kind === "choices")
      return { type: "multi_static_select", action_id, options, ...(chosen.length > 0 && { initial_options: chosen }) };
    return { type: "static_select", action_id, options, initial_option: chosen[0] };
  }
  if (field.kind === "date") return { type: "datepicker", action_id, initial_date: z.iso.date().safeParse(text).data };
  if (field.kind === "number" || field.kind === "integer") {
    const initial_value = text && Number.isFinite(Number(text)) ? text : undefined;
    return { type: "number_input", action_id, is_decimal_allowed: field.kind === "number", initial_value };
  }
  // What was typed is shown whole even if it is too long, and refused when it is submitted.
  const max_length = Math.min(Math.max(field.maxLength ?? LONGEST_INPUT, text.length), LONGEST_INPUT);
  return {
    type: "plain_text_input",
    action_id,
    multiline: max_length > 300,
    max_length,
    initial_value: text || undefined,
  };
}
