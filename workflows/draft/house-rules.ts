import { decodeHTML } from "entities";
import unhomoglyph from "unhomoglyph";
import type { Draft } from "./draft.js";

/** Comments, tags, links' targets and their definitions: in the text, but not in what a reader sees. */
const UNSEEN = /<!--.*?(?:-->|(?!.))|<\/?[a-z][^<>]*>|(?<=\])(?:\([^()]*\)|\[[^[\]]*\])|^\[[^[\]\n]*\]:[^\n]*/gims;
/** Each of these counts as a word: punctuation, and the characters of scripts that are written without spaces. */
const STANDS_ALONE = /[^\p{L}\p{N}\p{M}\s]|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

export interface Breaches {
  banned: string[];
  missing: string[];
}

/** A banned phrase counts wherever it is, in look-alike letters too. A disclaimer counts only where it can be read. */
export function breachesOf({ text, rules }: Pick<Draft, "text" | "rules">): Breaches {
  const { bannedPhrases = [], disclaimers = [] } = rules ?? {};
  if (bannedPhrases.length + disclaimers.length === 0) return { banned: [], missing: [] };
  const seen = readable(text);
  const looks = [wordsOf(text), seen].map(unhomoglyph);
  const occurs = (phrase: string): boolean => looks.some((each) => each.includes(unhomoglyph(wordsOf(phrase))));
  return {
    banned: bannedPhrases.filter(occurs),
    missing: disclaimers.filter((disclaimer) => !seen.includes(readable(disclaimer))),
  };
}

function readable(markdown: string): string {
  return wordsOf(markdown.replace(/<br ?\/?>/gi, " ").replace(UNSEEN, ""));
}

/** The words with one space around each, whatever their case, emphasis, quotation marks, hyphens and line breaks. */
function wordsOf(markdown: string): string {
  const words = decodeHTML(markdown)
    .replace(/[‘’‚‛ʼ´′]/g, "'")
    .replace(/[“”„‟«»″]/g, '"')
    .normalize("NFKC")
    .toUpperCase()
    .replace(/[*_~`\\[\]\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[\p{Pd}>]/gu, " ")
    .replace(STANDS_ALONE, " $& ");
  return ` ${words} `.replace(/\s+/g, " ");
}
