/** Text that shows as it is written, whatever Markdown it holds, on one line. */
export function literal(text: string): string {
  return text.replace(/[\s\u0085]+/g, " ").replace(/[\\`*_~[\]<>&|#!]/g, "\\$&");
}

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
  return `“${literal(characters.slice(0, length).join(""))}${characters.length > length ? "…" : ""}”`;
}
