const anyOf = (...scripts: string[]): string => `[${scripts.map((name) => `\\p{Script=${name}}`).join("")}]`;

const RIGHT_TO_LEFT = anyOf("Arabic", "Hebrew", "Syriac", "Thaana", "Nko", "Adlam");
const CURSIVE = anyOf("Arabic", "Syriac", "Nko", "Mongolian");
const INDIC = anyOf("Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym", "Sinh");
const UNSPACED = anyOf("Thai", "Lao", "Khmer", "Myanmar");
const DIRECTION_MARK = String.raw`[\u200E\u200F\u061C]`;

const INVISIBLE = String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`;

/** Where an invisible character is part of ordinary writing. */
const ORDINARY = [
  String.raw`[\n\t]`,
  // Emoji: presentation selectors, keycaps and joined sequences.
  String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]`,
  String.raw`(?<=[\d#*])\uFE0F\u20E3`,
  String.raw`(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})`,
  // Spelling: joiners, word breaks, glyph variants, and Arabic signs that are drawn though classed as formatting.
  String.raw`(?<=(?:${CURSIVE}|${INDIC})\p{Mn}?)[\u200C\u200D]`,
  String.raw`(?<=${UNSPACED})\u200B`,
  String.raw`(?<=\p{Script=Han})\p{Variation_Selector}`,
  String.raw`[\u0600-\u0605\u06DD\u070F\u0890\u0891\u08E2]`,
  // A direction mark settles punctuation beside right-to-left text; anywhere else it can reorder digits.
  String.raw`(?<=(?=\p{L})${RIGHT_TO_LEFT}[\p{P}\p{Mn} ]{0,3})${DIRECTION_MARK}`,
  String.raw`${DIRECTION_MARK}(?=[\p{P} ]{0,3}(?=\p{L})${RIGHT_TO_LEFT})`,
].join("|");

// Tag characters spell the flags of England, Scotland and Wales. Any other run of them is a hidden message.
const FLAG_OR_SUSPECT = new RegExp(String.raw`(\p{RGI_Emoji_Tag_Sequence})|(?=${INVISIBLE})(?!${ORDINARY}).`, "gsv");

/** Spells out, as `[U+202E]`, each character that could hide or reorder text. Line ends become `\n`. */
export function reveal(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(FLAG_OR_SUSPECT, (found, flag?: string) => flag ?? codeOf(found));
}

function codeOf(character: string): string {
  return `[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`;
}
