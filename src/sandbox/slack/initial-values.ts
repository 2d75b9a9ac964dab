interface Prefilled {
  type: string;
  initial_value?: string;
  initial_date?: string;
  initial_user?: string;
  initial_conversation?: string;
  initial_option?: { value: string };
  initial_options?: { value: string }[];
}

/** What an input holds before anyone touches it. Every kind of input is a list here: empty, one value or several. */
export function initialValues(input: Prefilled): string[] {
  if (input.initial_options) return input.initial_options.map(({ value }) => value);
  const { initial_value, initial_date, initial_user, initial_conversation, initial_option } = input;
  const value = initial_value ?? initial_date ?? initial_user ?? initial_conversation ?? initial_option?.value;
  return value ? [value] : [];
}
