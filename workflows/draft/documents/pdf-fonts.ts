import { createRequire } from "node:module";
import { type Font, openSync } from "fontkit";
import { codeOf, RIGHT_TO_LEFT, type Span } from "./spans.js";

type Faces = { normal: string; bold: string; italics: string; bolditalics: string };

const { resolve } = createRequire(import.meta.url);

function family(pathOf: (face: string) => string, faces: [string, string, string, string]): Faces {
  const file = (index: 0 | 1 | 2 | 3): string => resolve(pathOf(faces[index]));
  return { normal: file(0), bold: file(1), italics: file(2), bolditalics: file(3) };
}

function dejaVu(name: string): Faces {
  const pathOf = (face: string): string => `@fontsource/dejavu-${name}/files/dejavu-${name}-latin-${face}.woff`;
  return family(pathOf, ["400-normal", "700-normal", "400-italic", "700-italic"]);
}

export const FONTS = {
  body: family((face) => `pdfmake/fonts/Roboto/Roboto-${face}.ttf`, ["Regular", "Medium", "Italic", "MediumItalic"]),
  code: dejaVu("mono"),
  symbols: dejaVu("sans"),
  emoji: family(
    (face) => `@expo-google-fonts/noto-emoji/${face}/NotoEmoji_${face}.ttf`,
    ["400Regular", "700Bold", "400Regular", "700Bold"],
  ),
};

type Family = keyof typeof FONTS;

/** A whole emoji, or a character with its accents. */
const CLUSTER = /\p{RI}{2}|.[\p{M}\p{EMod}\u{E0020}-\u{E007F}]*(?:\u200D.[\p{M}\p{EMod}]*)*/gsu;
const EMOJI = /\p{Emoji_Presentation}|\uFE0F/u;

const SCRIPTS = `Han Hiragana Katakana Hangul Arabic Hebrew Thai Devanagari Bengali Tamil Telugu Gujarati Gurmukhi
  Kannada Malayalam Sinhala Khmer Myanmar Tibetan Ethiopic`.split(/\s+/);
const MAX_EXAMPLES = 8;

/** Finds a font for each character of one document, and remembers the characters that have none. */
export class Typesetter {
  readonly #opened = new Map<string, Font>();
  readonly #chosen = new Map<string, Family | undefined>();
  readonly #missing = new Set<string>();

  runs({ text, style = {} }: Span): { text: string; font: Family }[] {
    const face = style.bold ? (style.italic ? "bolditalics" : "bold") : style.italic ? "italics" : "normal";
    const runs: { text: string; font: Family }[] = [];
    for (const [cluster] of text.matchAll(CLUSTER)) {
      const font = this.#choose(cluster, style.code ? "code" : "body", face);
      const last = runs.at(-1);
      if (!font) this.#missing.add(cluster);
      else if (last?.font === font && font !== "emoji") last.text += cluster;
      else runs.push({ text: cluster, font });
    }
    return runs;
  }

  /** Such as "Han script (你 好)". Empty if every character has a glyph. */
  get missing(): string {
    const examples = new Map<string, string[]>();
    for (const cluster of this.#missing) {
      const script = SCRIPTS.find((name) => new RegExp(`\\p{scx=${name}}`, "u").test(cluster));
      const kind = script ? `${script} script` : "some characters";
      const shown = examples.get(kind) ?? [];
      const [character = ""] = cluster;
      if (shown.length < MAX_EXAMPLES) shown.push(script ? character : `${character} ${codeOf(character)}`);
      examples.set(kind, shown);
    }
    const kinds = [...examples].map(([kind, shown]) => `${kind} (${shown.join(", ")})`);
    return new Intl.ListFormat("en", { type: "disjunction" }).format(kinds);
  }

  #choose(cluster: string, preferred: Family, face: keyof Faces): Family | undefined {
    // DejaVu has these letters, but pdfmake would set their words from left to right.
    if (RIGHT_TO_LEFT.test(cluster)) return undefined;
    const key = `${preferred} ${face} ${cluster}`;
    if (!this.#chosen.has(key)) {
      const order: Family[] = EMOJI.test(cluster) ? ["emoji", "symbols"] : [preferred, "symbols", "code", "emoji"];
      const found = order.find((name) => this.#draws(FONTS[name][face], cluster));
      this.#chosen.set(key, found);
    }
    return this.#chosen.get(key);
  }

  #draws(path: string, cluster: string): boolean {
    const font = this.#opened.get(path) ?? (openSync(path) as Font);
    this.#opened.set(path, font);
    // Glyph 0 is the blank box.
    return font.layout(cluster).glyphs.every((glyph) => glyph.id !== 0);
  }
}
