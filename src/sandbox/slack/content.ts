import { z } from "zod";
import { checkBlocks } from "./block-kit.js";
import { ApiError } from "./errors.js";
import type { Content } from "./types.js";

const TEXT_CUT_AT = 40_000;

/** The arguments that every way of sending a message shares. */
export const contentArguments = z.object({
  text: z.string().optional(),
  blocks: z.unknown().optional(),
  thread_ts: z.string().optional(),
  link_names: z.coerce.boolean().optional(),
  parse: z.string().optional(),
  unfurl_links: z.boolean().optional(),
  unfurl_media: z.boolean().optional(),
});

type ContentArguments = z.infer<typeof contentArguments>;

export function contentOf(args: ContentArguments): Content & { linkNames: boolean } {
  const blocks = args.blocks === undefined ? [] : checkBlocks(args.blocks);
  if (!args.text && blocks.length === 0) throw new ApiError("no_text");
  return {
    text: (args.text ?? "").slice(0, TEXT_CUT_AT),
    blocks: blocks.length > 0 ? blocks : undefined,
    linkNames: args.link_names === true || args.parse === "full",
  };
}

export function allowsPreviews(args: ContentArguments): boolean {
  return args.unfurl_links !== false || args.unfurl_media !== false;
}
