import { decodeHTML } from "entities";
import unhomoglyph from "unhomoglyph";
import { byCharacter } from "./by-character.js";
import type { Draft } from "./draft.js";

/** Comments, tags, links' targets and their definitions: in the text, but not in what a reader sees. */
const UNSEEN = /<!--.*?(?:-->|(?!.))|<\/?[a-z][^<>]*>|(?<=\])(?:\([^()]*\)|\[[^[\]]*\])|^\[[^[\]\n]*\]:[^\n]*/gims;
const BREAKS = /<\/?(?:br|p|div|li|td|th|h\d) ?\/?>/gi;
/** Of footnotes and trademarks, which would become part of the word before them. */
const MARKS = /[¹²³⁰⁴-⁹™℠]|\[\^?\d{1,3}\](?!\()/g;
const STRUCK_OUT = /~~[^~]+~~/g;
/** Each of these counts as a word: punctuation, and the characters of scripts that are written without spaces. */
const STANDS_ALONE = /[^\p{L}\p{N}\p{M}\s]|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

const spaced = byCharacter((character) => {
  if (/[*_~`\\[\]\p{Default_Ignorable_Code_Point}]/u.test(character)) return "";
  if (/[\p{Pd}−>\s]/u.test(character)) return " ";
  return STANDS_ALONE.test(character) ? ` ${character} ` : character;
});
const lookOf = byCharacter(unhomoglyph);

export interface Breaches {
  banned: string[];
  missing: string[];
}

/** A banned phrase counts wherever it is, in look-alike letters too. A disclaimer counts only where it can be read. */
export function breachesOf({ text, rules }: Pick<Draft, "text" | "rules">): Breaches {
  const { bannedPhrases = [], disclaimers = [] } = rules ?? {};
  if (bannedPhrases.length + disclaimers.length === 0) return { banned: [], missing: [] };
  const [words, shown] = [wordsOf(text), readable(text)];
  const seen = shown === text ? words : wordsOf(shown);
  const standing = shown.includes("~~") ? wordsOf(shown.replace(STRUCK_OUT, " ")) : seen;
  const looks = [...new Set([words, seen])].map(lookOf);
  const occurs = (phrase: string): boolean => looks.some((each) => each.includes(lookOf(wordsOf(phrase))));
  return {
    banned: bannedPhrases.filter(occurs),
    missing: disclaimers.filter((disclaimer) => !standing.includes(wordsOf(readable(disclaimer)))),
  };
}

function readable(markdown: string): string {
  return markdown.replace(BREAKS, " ").replace(UNSEEN, "");
}

/** The words with one space around each, whatever their case, emphasis, quotation marks, hyphens and line breaks. */
function wordsOf(markdown: string): string {
  const words = decodeHTML(markdown)
    .replace(/[‘’‚‛ʼ´′]/g, "'")
    .replace(/[“”„‟«»″]/g, '"')
    .replace(MARKS, " ")
    .normalize("NFKC")
    .toUpperCase();
  return ` ${spaced(words)} `.replace(/ {2,}/g, " ");
}
