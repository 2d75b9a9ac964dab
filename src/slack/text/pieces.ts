/** Part of a text, small enough for one input, and the white space before it. */
export interface Piece {
  gap: string;
  text: string;
}

/** An input takes 3,000 characters. The rest is room to type in. */
const LONGEST_PIECE = 2400;

/** Cuts at paragraph breaks where it can, then at line ends, then at spaces. Pieces have no white space at their ends. */
export function piecesOf(whole: string): Piece[] {
  const pieces: Piece[] = [];
  const end = whole.trimEnd().length;
  let at = 0;
  do {
    const solid = /\S|$/g;
    solid.lastIndex = at;
    const start = Math.min(solid.exec(whole)?.index ?? at, end);
    const window = whole.slice(start, Math.min(start + LONGEST_PIECE, end));
    const text = (start + window.length < end ? window.slice(0, lastBreak(window)) : window).trimEnd();
    pieces.push({ gap: whole.slice(at, start), text });
    at = start + text.length;
  } while (at < end);
  return pieces;
}

/** The text as typed. A piece that Slack merely trimmed or gave other line ends counts as untouched, byte for byte. */
export function reassemble(original: string, typed: string[]): string {
  const pieces = piecesOf(original);
  const tidy = (text: string): string => text.replace(/\r\n?/g, "\n").trim();
  const kept = typed.flatMap((entry, index) => {
    const { gap, text } = pieces[index] ?? { gap: "\n\n", text: "" };
    return tidy(entry) === "" ? [] : [{ gap, text: tidy(entry) === tidy(text) ? text : tidy(entry) }];
  });
  const body = kept.map(({ gap, text }, index) => (index === 0 ? (pieces[0]?.gap ?? "") : gap) + text).join("");
  return body + original.slice(original.trimEnd().length);
}

function lastBreak(window: string): number {
  const found = ["\n\n", "\n\r\n", "\n", " "]
    .map((gap) => window.lastIndexOf(gap))
    .find((index) => index > LONGEST_PIECE / 10);
  // Never between the halves of a surrogate pair.
  return found ?? window.length - (/[\ud800-\udbff]$/.test(window) ? 1 : 0);
}
