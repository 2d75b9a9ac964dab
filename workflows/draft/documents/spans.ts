import { decodeHTMLStrict } from "entities/decode";
import type { MarkedToken, Token, Tokens } from "marked";

type Style = { bold?: true; italic?: true; strike?: true; code?: true };

/** A run of text in one style. A link has no target but its own text, so it cannot be disguised. */
export type Span = { text: string; style?: Style; link?: true };

export const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

const INVISIBLE = String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}\p{Noncharacter_Code_Point}]`;

/** Where an invisible character is part of ordinary writing: in emoji, and in the spelling of other scripts. */
const ORDINARY = [
  String.raw`[\n\t\u0600-\u0605\u06DD]`,
  String.raw`\u{1F3F4}\u{E0067}\u{E0062}[\u{E0061}-\u{E007A}]{3}\u{E007F}`,
  String.raw`(?<=\p{Emoji})[\uFE0E\uFE0F]`,
  String.raw`(?<=\p{ExtPict}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{ExtPict})`,
  String.raw`(?<=[\p{L}--\p{sc=Latin}--\p{sc=Greek}--\p{sc=Cyrillic}]\p{M}{0,2})[\u200B-\u200D\p{VS}]`,
  String.raw`(?<=(?=\p{L})${RIGHT_TO_LEFT.source}[\p{P}\p{Mn} ]{0,3})[\u200E\u200F\u061C]`,
].join("|");

const ORDINARY_OR_SUSPECT = new RegExp(`(${ORDINARY})|${INVISIBLE}`, "gv");

/** Spells out, as `[U+202E]`, each character that could hide or reorder text. */
export function reveal(text: string): string {
  return text.replace(ORDINARY_OR_SUSPECT, (found, ordinary?: string) => ordinary ?? `[${codeOf(found)}]`);
}

export function codeOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

export function textOf(spans: Span[]): string {
  return spans.map((span) => span.text).join("");
}

/** Inline Markdown in the review card's words: HTML stays as typed, and links and images show their addresses. */
export function spansOf(tokens: Token[], style?: Style): Span[] {
  const span = (text: string): Span => ({ text: reveal(text), style });
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case "strong":
        return spansOf(token.tokens, { ...style, bold: true });
      case "em":
        return spansOf(token.tokens, { ...style, italic: true });
      case "del":
        // "about~5 to~10" is not a deletion.
        if (token.raw.startsWith("~~")) return spansOf(token.tokens, { ...style, strike: true });
        return [span("~"), ...spansOf(token.tokens, style), span("~")];
      case "codespan":
        return [{ ...span(token.text), style: { ...style, code: true } }];
      case "text":
        return [span(decodeHTMLStrict(token.text))];
      case "escape":
        return [span(token.text)];
      case "br":
        return [span("\n")];
      case "checkbox":
        return [];
      case "link":
        if (!token.autolink) return labelled(token, style);
        return [token.text === token.href ? address(token.href, style, token.raw) : span(token.text)];
      case "image":
        return [span("Image: "), ...labelled(token, style).map(unlinked)];
      default:
        return [span(token.raw)];
    }
  });
}

/** `label (address "title")`, where only the address can be clicked. */
function labelled(token: Tokens.Link | Tokens.Image, style?: Style): Span[] {
  const href = decodeHTMLStrict(token.href);
  const label = spansOf(token.tokens, style).map(unlinked);
  const title = token.title ? ` "${reveal(decodeHTMLStrict(token.title))}"` : "";
  const target = [address(href, style), { text: title, style }];
  if (textOf(target) === "") return label;
  if (["", href].includes(textOf(label))) return target;
  return [...label, { text: " (", style }, ...target, { text: ")", style }];
}

/** Clickable only if it leads where it appears to, which `https://good.example@evil.example` does not. */
function address(href: string, style?: Style, typed: string = href): Span {
  const host = /^https?:/i.test(href) ? URL.parse(href)?.hostname : undefined;
  const apparentHost = /^https?:\/\/([\w.-]+)(?::\d+)?(?:[/?#]|$)/i.exec(href)?.[1]?.toLowerCase();
  if (host && host !== apparentHost) return { text: `${reveal(typed)} [leads to ${host}]`, style };
  const known = host || /^mailto:[\w.+-]+@[a-z\d.-]+(?:\?|$)/i.test(href);
  const plain = known && !/[\s<>|\\]/.test(href) && reveal(href) === href;
  return plain ? { text: href, style, link: true } : { text: reveal(typed), style };
}

function unlinked({ text, style }: Span): Span {
  return { text, style };
}
