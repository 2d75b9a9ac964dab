import { decodeHTML } from "entities";
import type { Draft } from "./draft.js";

/** Comments, tags, links' targets and their definitions: in the text, but not in what a reader sees. */
const UNSEEN = /<!--.*?(?:-->|(?!.))|<\/?[a-z][^<>]*>|(?<=\])(?:\([^()]*\)|\[[^[\]]*\])|^\[[^[\]\n]*\]:[^\n]*/gims;
/** Each of these counts as a word: punctuation, and the characters of scripts that are written without spaces. */
const STANDS_ALONE = /[^\p{L}\p{N}\p{M}\s]|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

export interface Breaches {
  banned: string[];
  missing: string[];
}

/** A banned phrase counts wherever it is. A disclaimer counts only where it can be read. */
export function breachesOf({ text, rules }: Pick<Draft, "text" | "rules">): Breaches {
  const [whole, seen] = [wordsOf(text), readable(text)];
  return {
    banned: rules?.bannedPhrases.filter((phrase) => [whole, seen].some((each) => each.includes(wordsOf(phrase)))) ?? [],
    missing: rules?.disclaimers.filter((disclaimer) => !seen.includes(readable(disclaimer))) ?? [],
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
