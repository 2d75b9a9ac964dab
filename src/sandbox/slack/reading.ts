import type { Block } from "./block-kit.js";
import type { Button, TextObject } from "./elements.js";
import { unescapeText } from "./markup.js";
import type { Inline, RichTextPart } from "./rich-text.js";
import type { Content, View } from "./types.js";

/** A button, with its label and the id of its block. */
export type PlacedButton = Button & { label: string; block_id?: string };

/**
 * What a person can read, a line for each part, without the buttons. Mentions stay tokens (`<@U0ANA>`) and mrkdwn
 * keeps its marks. The fallback text of a message with blocks is left out, as Slack does not show it.
 */
export function textOf(surface: Content | View): string {
  if ("text" in surface && !surface.blocks?.length) return unescapeText(surface.text);
  const title = "title" in surface ? [surface.title.text] : [];
  return [...title, ...(surface.blocks ?? []).flatMap(linesOf)].join("\n");
}

export function buttonsOf({ blocks = [] }: { blocks?: Block[] }): PlacedButton[] {
  return blocks.flatMap((block) => {
    const elements = block.type === "actions" ? block.elements : block.type === "section" ? [block.accessory] : [];
    return elements
      .filter((element) => element?.type === "button")
      .map((button) => ({ ...button, label: button.text.text, block_id: block.block_id }));
  });
}

export function textObjectsOf(block: Block): TextObject[] {
  switch (block.type) {
    case "header":
      return [block.text];
    case "section":
      return [...(block.text ? [block.text] : []), ...(block.fields ?? [])];
    case "context":
      return block.elements.filter((element) => element.type !== "image");
    case "input":
      return block.hint ? [block.label, block.hint] : [block.label];
    default:
      return [];
  }
}

/** The runs of inline elements in a part: one for each item of a list, else just one. */
export function runsOf(part: RichTextPart): Inline[][] {
  return part.type === "rich_text_list" ? part.elements.map((item) => item.elements) : [part.elements];
}

function linesOf(block: Block): string[] {
  if (block.type === "markdown") return [block.text];
  if (block.type === "rich_text") return block.elements.flatMap(runsOf).map((run) => run.map(inlineText).join(""));
  return textObjectsOf(block).map(({ text }) => unescapeText(text));
}

function inlineText(inline: Inline): string {
  switch (inline.type) {
    case "text":
      return inline.text;
    case "link":
      return inline.text ?? inline.url;
    case "emoji":
      return `:${inline.name}:`;
    case "user":
      return `<@${inline.user_id}>`;
    case "usergroup":
      return `<!subteam^${inline.usergroup_id}>`;
    case "channel":
      return `<#${inline.channel_id}>`;
    case "broadcast":
      return `<!${inline.range}>`;
    case "date":
      return inline.fallback ?? new Date(inline.timestamp * 1000).toISOString();
  }
}
