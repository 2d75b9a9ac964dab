import { z } from "zod";
import { initialValues } from "./initial-values.js";

const flag = z.boolean().optional();
const chars = (max: number) => z.string().min(1).max(max);

export const plainText = (max: number) =>
  z.strictObject({ type: z.literal("plain_text"), text: chars(max), emoji: flag });
export const mrkdwn = (max: number) => z.strictObject({ type: z.literal("mrkdwn"), text: chars(max), verbatim: flag });
export const anyText = (max: number) => z.discriminatedUnion("type", [plainText(max), mrkdwn(max)]);
export const id = chars(255).optional();

const style = z.enum(["primary", "danger"]).optional();

export const button = z.strictObject({
  type: z.literal("button"),
  action_id: id,
  text: plainText(75),
  value: chars(2000).optional(),
  url: z.url().max(3000).optional(),
  accessibility_label: chars(75).optional(),
  style,
  confirm: z
    .strictObject({ title: plainText(100), text: anyText(300), confirm: plainText(30), deny: plainText(30), style })
    .optional(),
});

export const image = z.strictObject({ type: z.literal("image"), image_url: chars(3000), alt_text: chars(2000) });

const option = z.strictObject({ text: anyText(75), value: chars(150), description: anyText(75).optional() });
const menuOption = option.extend({ text: plainText(75) });
const menuOptions = z.array(menuOption).min(1).max(100);
const listedOptions = z.array(option).min(1).max(10);
const field = { action_id: id, focus_on_load: flag };
const box = { ...field, placeholder: plainText(150).optional() };

export const inputElement = z
  .discriminatedUnion("type", [
    z.strictObject({
      ...box,
      type: z.literal("plain_text_input"),
      initial_value: z.string().max(3000).optional(),
      multiline: flag,
      min_length: z.int().min(0).max(3000).optional(),
      max_length: z.int().min(1).max(3000).optional(),
    }),
    z.strictObject({
      ...box,
      type: z.literal("number_input"),
      is_decimal_allowed: z.boolean(),
      initial_value: z.string().optional(),
      min_value: z.string().optional(),
      max_value: z.string().optional(),
    }),
    z.strictObject({
      ...box,
      type: z.literal("static_select"),
      options: menuOptions,
      initial_option: menuOption.optional(),
    }),
    z.strictObject({
      ...box,
      type: z.literal("multi_static_select"),
      options: menuOptions,
      initial_options: menuOptions.optional(),
      max_selected_items: z.int().min(1).optional(),
    }),
    z.strictObject({
      ...field,
      type: z.literal("checkboxes"),
      options: listedOptions,
      initial_options: listedOptions.optional(),
    }),
    z.strictObject({
      ...field,
      type: z.literal("radio_buttons"),
      options: listedOptions,
      initial_option: option.optional(),
    }),
    z.strictObject({ ...box, type: z.literal("datepicker"), initial_date: z.iso.date().optional() }),
    z.strictObject({ ...box, type: z.literal("multi_users_select") }),
    z.strictObject({ ...box, type: z.literal("users_select"), initial_user: z.string().optional() }),
    z.strictObject({ ...box, type: z.literal("conversations_select"), initial_conversation: z.string().optional() }),
  ])
  .refine(
    (element) => !("options" in element) || initialValues(element).every((value) => isOffered(element.options, value)),
    "an initial option must be one of the options",
  );

export type Button = z.infer<typeof button>;
export type InputElement = z.infer<typeof inputElement>;
export type Option = z.infer<typeof option>;
export type TextObject = z.infer<ReturnType<typeof anyText>>;

function isOffered(options: Option[], value: string): boolean {
  return options.some((offered) => offered.value === value);
}
