import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

export interface Choice {
  value: string;
  label: ComponentChildren;
  note?: ComponentChildren;
}

export type Control =
  | { type: "text" | "textarea" | "decimal" | "date" | "password"; placeholder?: string }
  | { type: "select" | "radio" | "checkbox"; placeholder?: string; choices: Choice[] };

interface FieldProps {
  label: string;
  control: Control;
  optional?: boolean;
  hint?: ComponentChildren;
  error?: string;
  values: string[];
  onChange(values: string[]): void;
}

/** A label, its control, its hint and its error. */
export function Field({ label, control, optional, hint, error, values, onChange }: FieldProps): VNode {
  const id = useId();
  const { type, placeholder } = control;
  const described = { "aria-invalid": Boolean(error), "aria-describedby": `${id}-notes` };
  const shared = {
    ...described,
    id,
    required: !optional,
    value: values[0] ?? "",
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange([currentTarget.value]),
  };
  const title = (
    <>
      {label} {optional && <span class="optional">(optional)</span>}
    </>
  );
  const notes = (
    <div id={`${id}-notes`} class="field-notes">
      {hint}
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

  const toggled = (value: string): string[] =>
    values.includes(value) ? values.filter((other) => other !== value) : [...values, value];

  switch (control.type) {
    case "textarea":
      return single(<textarea {...shared} placeholder={placeholder} rows={4} />);
    case "decimal":
      return single(<input {...shared} type="text" inputMode="decimal" placeholder={placeholder} />);
    case "select":
      return single(
        <select {...shared}>
          <option value="">{placeholder ?? "Select an item"}</option>
          {control.choices.map(({ value, label }) => (
            <option value={value}>{label}</option>
          ))}
        </select>,
      );
    case "radio":
    case "checkbox":
      return (
        <fieldset class="field" {...described}>
          <legend>{title}</legend>
          {control.choices.map(({ value, label, note }) => (
            <label class="choice">
              <input
                type={type as "checkbox"}
                name={id}
                checked={values.includes(value)}
                onChange={() => onChange(type === "radio" ? [value] : toggled(value))}
              />
              <div>
                {label}
                <div class="field-notes">{note}</div>
              </div>
            </label>
          ))}
          {notes}
        </fieldset>
      );
    default:
      return single(<input {...shared} type={type as "text"} placeholder={placeholder} autocomplete="off" />);
  }
}
