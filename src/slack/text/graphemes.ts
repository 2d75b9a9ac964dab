const segmenter = new Intl.Segmenter("en", { granularity: "grapheme" });

/** The last offset up to `limit` that lies between two graphemes: 0 if the first one is longer than that. */
export function graphemeBoundary(text: string, limit: number): number {
  // The segmenter copies its input, so it gets no more than the code point at the limit.
  return segmenter.segment(text.slice(0, limit + 2)).containing(limit)?.index ?? text.length;
}
