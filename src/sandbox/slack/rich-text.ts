import { z } from "zod";

const flag = z.boolean().optional();
const style = z.strictObject({ bold: flag, italic: flag, strike: flag, underline: flag, code: flag }).optional();
const filled = z.string().min(1);

const text = z.strictObject({ type: z.literal("text"), text: filled, style });
const link = z.strictObject({ type: z.literal("link"), url: filled, text: filled.optional(), unsafe: flag, style });

const inline = z.discriminatedUnion("type", [
  text,
  link,
  z.strictObject({ type: z.literal("emoji"), name: filled, unicode: filled.optional(), style }),
  z.strictObject({ type: z.literal("user"), user_id: filled, style }),
  z.strictObject({ type: z.literal("usergroup"), usergroup_id: filled, style }),
  z.strictObject({ type: z.literal("channel"), channel_id: filled, style }),
  z.strictObject({ type: z.literal("broadcast"), range: z.enum(["here", "channel", "everyone"]), style }),
  z.strictObject({ type: z.literal("date"), timestamp: z.int(), format: filled, fallback: filled.optional(), style }),
]);

const elements = z.array(inline).min(1);
const border = z.literal([0, 1]).optional();
const section = z.strictObject({ type: z.literal("rich_text_section"), elements });

/** One child of a `rich_text` block. These do not nest, except that a list holds sections. */
export const richTextPart = z.discriminatedUnion("type", [
  section,
  z.strictObject({ type: z.literal("rich_text_quote"), elements, border }),
  z.strictObject({
    type: z.literal("rich_text_preformatted"),
    elements: z.array(z.discriminatedUnion("type", [text, link])).min(1),
    language: filled.optional(),
    border,
  }),
  z.strictObject({
    type: z.literal("rich_text_list"),
    style: z.enum(["bullet", "ordered"]),
    elements: z.array(section).min(1),
    indent: z.int().min(0).max(8).optional(),
    offset: z.int().min(0).optional(),
    border,
  }),
]);

export type Inline = z.infer<typeof inline>;
export type RichTextPart = z.infer<typeof richTextPart>;
