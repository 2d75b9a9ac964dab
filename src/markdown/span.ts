export type Style = { bold?: true; italic?: true; strike?: true; code?: true };

/** A run of text in one style. A link has no target but its own text, so it cannot be disguised. */
export type Span = { text: string; style?: Style; link?: true };

export function textOf(spans: Span[]): string {
  return spans.map((span) => span.text).join("");
}
