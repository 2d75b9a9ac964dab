import type { VNode } from "preact";
import { useId } from "preact/hooks";
import type { InputBlock } from "../../slack/block-kit.js";
import type { Option } from "../../slack/elements.js";
import { plain, Text } from "./rich-text.js";

export interface Choice {
  value: string;
  label: string;
}

interface FieldProps {
  block: InputBlock;
  values: string[];
  error?: string;
  /** What the selects of users and of conversations offer. */
  offers: { users: Choice[]; conversations: Choice[] };
  onChange(values: string[]): void;
}

/** An input block: its label, its control, its hint and its error. */
export function Field({ block, values, error, offers, onChange }: FieldProps): VNode {
  const id = useId();
  const { element, hint, optional } = block;
  const placeholder = "placeholder" in element && element.placeholder ? plain(element.placeholder) : undefined;
  const described = { "aria-invalid": Boolean(error), "aria-describedby": `${id}-notes` };
  const control = {
    ...described,
    id,
    required: !optional,
    value: values[0] ?? "",
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange([currentTarget.value]),
  };
  const title = (
    <>
      {plain(block.label)} {optional && <span class="optional">(optional)</span>}
    </>
  );
  const notes = (
    <div id={`${id}-notes`} class="field-notes">
      {hint && <Text of={hint} />}
      {error && <p role="alert">{error}</p>}
    </div>
  );

  const single = (input: VNode): VNode => (
    <div class="field">
      <label for={id}>{title}</label>
      {input}
      {notes}
    </div>
  );

  const select = (choices: Choice[]): VNode =>
    single(
      <select {...control}>
        <option value="">{placeholder ?? "Select an item"}</option>
        {choices.map(({ value, label }) => (
          <option value={value}>{label}</option>
        ))}
      </select>,
    );

  const toggled = (value: string): string[] =>
    values.includes(value) ? values.filter((other) => other !== value) : [...values, value];

  const group = (type: "radio" | "checkbox", options: Option[]): VNode => (
    <fieldset class="field" {...described}>
      <legend>{title}</legend>
      {options.map(({ value, text, description }) => (
        <label class="choice">
          <input
            type={type as "checkbox"}
            name={id}
            checked={values.includes(value)}
            onChange={() => onChange(type === "radio" ? [value] : toggled(value))}
          />
          <div>
            <Text of={text} />
            <div class="field-notes">{description && <Text of={description} />}</div>
          </div>
        </label>
      ))}
      {notes}
    </fieldset>
  );

  switch (element.type) {
    case "plain_text_input":
      if (element.multiline) return single(<textarea {...control} placeholder={placeholder} rows={4} />);
      return single(<input {...control} type="text" placeholder={placeholder} autocomplete="off" />);
    case "number_input":
      return single(<input {...control} type="text" inputMode="decimal" placeholder={placeholder} />);
    case "datepicker":
      return single(<input {...control} type="date" />);
    case "static_select":
      return select(element.options.map(({ value, text }) => ({ value, label: plain(text) })));
    case "users_select":
      return select(offers.users);
    case "multi_users_select":
      return group(
        "checkbox",
        offers.users.map(({ value, label }) => ({ value, text: { type: "plain_text", text: label } })),
      );
    case "conversations_select":
      return select(offers.conversations);
    case "radio_buttons":
      return group("radio", element.options);
    case "checkboxes":
    case "multi_static_select":
      return group("checkbox", element.options);
  }
}
