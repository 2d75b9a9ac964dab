import { z } from "zod";
import { anyText, button, id, image, inputElement, mrkdwn, plainText } from "./elements.js";
import { ApiError } from "./errors.js";
import { richTextPart } from "./rich-text.js";

const MESSAGE_JSON_LIMIT = 13_000;
const MARKDOWN_LIMIT = 12_000;
const VIEW_BYTE_LIMIT = 250_000;

export const block = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("header"), block_id: id, text: plainText(150) }),
  z.strictObject({ type: z.literal("divider"), block_id: id }),
  z.strictObject({ type: z.literal("markdown"), block_id: id, text: z.string().min(1) }),
  z.strictObject({ type: z.literal("rich_text"), block_id: id, elements: z.array(richTextPart).min(1) }),
  image.extend({ block_id: id, title: plainText(2000).optional() }),
  z
    .strictObject({
      type: z.literal("section"),
      block_id: id,
      text: anyText(3000).optional(),
      fields: z.array(anyText(2000)).min(1).max(10).optional(),
      accessory: z.discriminatedUnion("type", [button, image]).optional(),
      expand: z.boolean().optional(),
    })
    .refine(({ text, fields }) => text ?? fields, "a section needs text or fields"),
  z.strictObject({
    type: z.literal("context"),
    block_id: id,
    elements: z
      .array(z.discriminatedUnion("type", [plainText(3000), mrkdwn(3000), image]))
      .min(1)
      .max(10),
  }),
  z.strictObject({
    type: z.literal("actions"),
    block_id: id,
    elements: z
      .array(button)
      .min(1)
      .max(25)
      .refine((buttons) => areUnique(buttons.map(({ action_id }) => action_id)), "action_id must be unique"),
  }),
  z.strictObject({
    type: z.literal("input"),
    block_id: id,
    label: plainText(2000),
    hint: plainText(2000).optional(),
    optional: z.boolean().optional(),
    element: inputElement,
  }),
]);

export type Block = z.infer<typeof block>;
export type InputBlock = Extract<Block, { type: "input" }>;

const blocks = (max: number) =>
  z
    .array(block)
    .max(max)
    .refine((all) => areUnique(all.map(({ block_id }) => block_id)), "block_id must be unique");

const messageBlocks = z.object({
  blocks: blocks(50).refine(
    (all) => all.reduce((sum, one) => sum + (one.type === "markdown" ? one.text.length : 0), 0) <= MARKDOWN_LIMIT,
    `markdown blocks may hold ${MARKDOWN_LIMIT} characters in all`,
  ),
});

const surface = {
  blocks: blocks(100).refine((all) => all.every(({ type }) => type !== "markdown"), "markdown is for messages only"),
  callback_id: z.string().max(255).optional(),
  private_metadata: z.string().max(3000).optional(),
};

const viewDefinition = z.discriminatedUnion("type", [
  z.strictObject({ ...surface, type: z.literal("home") }),
  z
    .strictObject({
      ...surface,
      type: z.literal("modal"),
      title: plainText(24),
      submit: plainText(24).optional(),
      close: plainText(24).optional(),
      notify_on_close: z.boolean().optional(),
    })
    .refine((modal) => modal.submit ?? modal.blocks.every(({ type }) => type !== "input"), "inputs require submit"),
]);

export type ViewDefinition = z.infer<typeof viewDefinition>;

export function checkBlocks(given: unknown): Block[] {
  const checked = check(messageBlocks, { blocks: given }, "invalid_blocks").blocks;
  if (JSON.stringify(given).length > MESSAGE_JSON_LIMIT) throw new ApiError("msg_blocks_too_long");
  return checked.map(withIds);
}

export function checkView(given: unknown, type: ViewDefinition["type"]): ViewDefinition {
  const schema = viewDefinition.refine((view) => view.type === type, `type must be ${type}`);
  const { view } = check(z.object({ view: schema }), { view: given });
  if (new TextEncoder().encode(JSON.stringify(given)).length > VIEW_BYTE_LIMIT) throw new ApiError("view_too_large");
  return { ...view, blocks: view.blocks.map(withIds) };
}

/** Parses, or fails as Slack does: with a JSON pointer to each fault. */
export function check<T>(schema: z.ZodType<T>, given: unknown, code = "invalid_arguments"): T {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const messages = error.issues.map(({ message, path }) => `[ERROR] ${message} [json-pointer:/${path.join("/")}]`);
  throw new ApiError(code, { response_metadata: { messages } });
}

function areUnique(ids: (string | undefined)[]): boolean {
  const given = ids.filter((one) => one !== undefined);
  return new Set(given).size === given.length;
}

/** Slack makes up the ids that an app leaves out. */
function withIds(given: Block): Block {
  const madeUp = (): string => crypto.randomUUID().slice(0, 8);
  const named = <T extends object>(element: T): T => ({ action_id: madeUp(), ...element });
  const one = { block_id: madeUp(), ...given };
  if (one.type === "actions") return { ...one, elements: one.elements.map(named) };
  if (one.type === "input") return { ...one, element: named(one.element) };
  if (one.type === "section" && one.accessory?.type === "button") return { ...one, accessory: named(one.accessory) };
  return one;
}
