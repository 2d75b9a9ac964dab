import { z } from "zod";
import type { InputBlock } from "./block-kit.js";
import type { InputElement, Option } from "./elements.js";
import { Refusal } from "./errors.js";
import { initialValues } from "./initial-values.js";
import type { View } from "./types.js";
import type { Workspace } from "./workspace.js";

/** By an input's label or block id. An option is named by its value or its text. */
export type Answers = Record<string, string | number | string[]>;

/** Fills in a modal and gives its `state.values`, or refuses as Slack's client does before the app hears of it. */
export function fillIn(view: View, answers: Answers, workspace: Workspace): Record<string, object> {
  const inputs = view.blocks.filter((block) => block.type === "input");
  const given = new Map(Object.entries(answers).map(([name, answer]) => [inputNamed(inputs, name), answer]));
  const values: Record<string, object> = {};
  const problems: Record<string, string> = {};
  const summary: string[] = [];
  for (const input of inputs) {
    const { block_id = "", element, label, optional } = input;
    const entries = [given.get(input) ?? initialValues(element)].flat().map(String).filter(Boolean);
    const missing = optional ? undefined : "Please complete this required field.";
    const problem = entries.length === 0 ? missing : problemWith(element, entries, workspace);
    values[block_id] = { [element.action_id ?? ""]: { type: element.type, ...stateOf(element, entries) } };
    if (!problem) continue;
    problems[block_id] = problem;
    summary.push(`${label.text}: ${problem}`);
  }
  if (summary.length > 0) throw new Refusal(summary.join(" "), problems);
  return values;
}

function inputNamed(inputs: InputBlock[], name: string): InputBlock {
  const input = inputs.find(({ block_id }) => block_id === name) ?? inputs.find(({ label }) => label.text === name);
  if (input) return input;
  throw new Refusal(`The modal has no input "${name}". It has: ${inputs.map(({ label }) => label.text).join(", ")}.`);
}

function optionNamed(options: Option[], name: string): Option | undefined {
  return options.find(({ value }) => value === name) ?? options.find(({ text }) => text.text === name);
}

function problemWith(element: InputElement, entries: string[], workspace: Workspace): string | undefined {
  const [entry = ""] = entries;
  const isMultiple = element.type === "checkboxes" || element.type.startsWith("multi_");
  const most = isMultiple ? "max_selected_items" in element && element.max_selected_items : 1;
  if (most && entries.length > most) return `Choose no more than ${most}.`;
  switch (element.type) {
    case "plain_text_input": {
      const { min_length = 0, max_length = Number.POSITIVE_INFINITY } = element;
      const { length } = [...entry];
      if (length < min_length) return `Enter at least ${min_length} characters.`;
      return length > max_length ? `Enter no more than ${max_length} characters.` : undefined;
    }
    case "number_input": {
      const { is_decimal_allowed, min_value, max_value } = element;
      if (!/^-?\d+(\.\d+)?$/.test(entry)) return "Enter a number.";
      if (!is_decimal_allowed && entry.includes(".")) return "Enter a whole number.";
      if (min_value && Number(entry) < Number(min_value)) return `Enter ${min_value} or more.`;
      return max_value && Number(entry) > Number(max_value) ? `Enter ${max_value} or less.` : undefined;
    }
    case "datepicker":
      return z.iso.date().safeParse(entry).success ? undefined : "Enter a date as YYYY-MM-DD.";
    case "users_select":
    case "multi_users_select": {
      const stranger = entries.find((id) => !workspace.users.get(id));
      return stranger && `There is no user ${stranger}.`;
    }
    case "conversations_select":
      return workspace.channels.get(entry) ? undefined : `There is no channel ${entry}.`;
    default: {
      const stranger = entries.find((name) => !optionNamed(element.options, name));
      return stranger && `"${stranger}" is not one of the options.`;
    }
  }
}

function stateOf(element: InputElement, entries: string[]): object {
  const [entry = null] = entries;
  switch (element.type) {
    case "plain_text_input":
    case "number_input":
      return { value: entry };
    case "datepicker":
      return { selected_date: entry };
    case "users_select":
      return { selected_user: entry };
    case "multi_users_select":
      return { selected_users: entries };
    case "conversations_select":
      return { selected_conversation: entry };
    case "static_select":
    case "radio_buttons":
      return { selected_option: entry && optionNamed(element.options, entry) };
    case "checkboxes":
    case "multi_static_select":
      return { selected_options: entries.map((name) => optionNamed(element.options, name)) };
  }
}
