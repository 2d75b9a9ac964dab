import type { VNode } from "preact";
import { type Choice, type Control, Field } from "../../../ui/field.js";
import type { InputBlock } from "../../slack/block-kit.js";
import type { Option } from "../../slack/elements.js";
import { plain, Text } from "./rich-text.js";

/** What the selects of users and of conversations offer. */
type Offers = { users: Choice[]; conversations: Choice[] };

interface InputProps {
  block: InputBlock;
  values: string[];
  error?: string;
  offers: Offers;
  onChange(values: string[]): void;
}

export function BlockField({ block: { label, element, hint, optional }, offers, ...state }: InputProps): VNode {
  const placeholder = "placeholder" in element && element.placeholder ? plain(element.placeholder) : undefined;
  const control = { ...controlOf(element, offers), placeholder };
  return (
    <Field {...state} label={plain(label)} control={control} optional={optional} hint={hint && <Text of={hint} />} />
  );
}

function controlOf(element: InputBlock["element"], offers: Offers): Control {
  switch (element.type) {
    case "plain_text_input":
      return { type: element.multiline ? "textarea" : "text" };
    case "number_input":
      return { type: "decimal" };
    case "datepicker":
      return { type: "date" };
    case "static_select":
      return { type: "select", choices: element.options.map(({ value, text }) => ({ value, label: plain(text) })) };
    case "users_select":
      return { type: "select", choices: offers.users };
    case "multi_users_select":
      return { type: "checkbox", choices: offers.users };
    case "conversations_select":
      return { type: "select", choices: offers.conversations };
    case "radio_buttons":
      return { type: "radio", choices: element.options.map(choiceOf) };
    case "checkboxes":
    case "multi_static_select":
      return { type: "checkbox", choices: element.options.map(choiceOf) };
  }
}

function choiceOf({ value, text, description }: Option): Choice {
  return { value, label: <Text of={text} />, note: description && <Text of={description} /> };
}
