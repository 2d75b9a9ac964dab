import { escapeMarkdown } from "countersign";

/**
 * What a customer or a model wrote. It stays on one line, inside quotation marks that it cannot close, and has no
 * signs or ticks, so it cannot pass for one of the card's own facts or warnings.
 */
export function quoted(text: string, length: number): string {
  const plain = text
    .replace(/[\p{Extended_Pictographic}\p{So}\p{Cf}\p{Variation_Selector}]/gu, "")
    .replace(/["“”„‟″＂«»〝〞ˮ]/g, "'")
    .replace(/\s+/g, " ");
  const characters = [...plain.trim()];
  return `“${escapeMarkdown(characters.slice(0, length).join(""))}${characters.length > length ? "…" : ""}”`;
}
