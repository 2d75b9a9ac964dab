/** A text as the rules read it: one kind of space, dash and digit, and nothing invisible. */
export interface Folded {
  readonly text: string;
  /** For each position in `text`, and for its end, the position in what was typed. */
  readonly origins: Uint32Array;
}

const FOLDS: readonly (readonly [RegExp, (typed: string) => string])[] = [
  // A number copied from a phone's contacts comes wrapped in direction marks.
  [/\p{Cf}/u, () => ""],
  [/(?! )[\t\p{Zs}]/u, () => " "],
  [/(?!-)[\p{Pd}−ー]/u, () => "-"],
  [/[！-～]/u, (fullWidth) => fullWidth.normalize("NFKC")],
  [/[\u0660-\u0669\u06f0-\u06f9]/u, (arabicDigit) => String(arabicDigit.charCodeAt(0) % 16)],
  [/%(?:20|40|2[Bb]|3[Aa])/u, decodeURIComponent],
];
const FOLDABLE = new RegExp(FOLDS.map(([pattern]) => `(${pattern.source})`).join("|"), "gu");

export function fold(typed: string): Folded {
  const origins = new Uint32Array(typed.length + 1);
  let text = "";
  let read = 0;

  function copyUpTo(end: number): void {
    for (let at = read; at <= end; at++) origins[text.length + at - read] = at;
    text += typed.slice(read, end);
  }

  for (const match of typed.matchAll(FOLDABLE)) {
    copyUpTo(match.index);
    text += FOLDS.find((_, index) => match[index + 1])?.[1](match[0]);
    read = match.index + match[0].length;
  }
  copyUpTo(typed.length);
  return { text, origins };
}
