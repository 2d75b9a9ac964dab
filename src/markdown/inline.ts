import { decodeHTMLStrict } from "entities/decode";
import type { MarkedToken, Token, Tokens } from "marked";
import { reveal } from "./invisible.js";
import { type Span, type Style, textOf } from "./span.js";

/** Slack refuses a link of more than 3,000 characters. */
const MAX_ADDRESS = 3_000;

export function spansOf(tokens: Token[], style?: Style): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case "strong":
        return spansOf(token.tokens, { ...style, bold: true });
      case "em":
        return spansOf(token.tokens, { ...style, italic: true });
      case "del":
        // "about~5 to~10" is not a deletion.
        if (token.raw.startsWith("~~")) return spansOf(token.tokens, { ...style, strike: true });
        return [{ text: "~", style }, ...spansOf(token.tokens, style), { text: "~", style }];
      case "codespan":
        return [{ text: token.text, style: { ...style, code: true } }];
      case "text":
        return [{ text: decodeHTMLStrict(token.text), style }];
      case "escape":
        return [{ text: token.text, style }];
      case "br":
        return [{ text: "\n", style }];
      case "checkbox":
        return [checkbox(token)];
      case "link":
        return token.autolink ? autolink(token, style) : labelled(token, style);
      case "image":
        return [{ text: "Image: ", style }, ...labelled(token, style).map(unlinked)];
      default:
        return [{ text: token.raw, style }];
    }
  });
}

export function checkbox({ checked }: Tokens.Checkbox): Span {
  return { text: checked ? "☑ " : "☐ " };
}

/** A bare email or `www.` address stays as typed: a link would have to show a scheme that nobody wrote. */
function autolink({ href, text, raw }: Tokens.Link, style?: Style): Span[] {
  if (text !== href) return [{ text, style }];
  return isPlainAddress(href) ? [{ text, style, link: true }] : [{ text: raw + realHost(href), style }];
}

/** `label (address "title")`, where only the address can be clicked. */
function labelled(token: Tokens.Link | Tokens.Image, style?: Style): Span[] {
  const href = decodeHTMLStrict(token.href);
  const label = spansOf(token.tokens, style).map(unlinked);
  const address: Span = isPlainAddress(href)
    ? { text: href, style, link: true }
    : { text: href + realHost(href), style };
  const target = [address, { text: token.title ? ` "${decodeHTMLStrict(token.title)}"` : "", style }];
  if (textOf(target) === "") return label;
  if (["", href].includes(textOf(label))) return target;
  return [...label, { text: " (", style }, ...target, { text: ")", style }];
}

function unlinked({ text, style }: Span): Span {
  return { text, style };
}

/** Whether an address leads where it appears to. */
function isPlainAddress(href: string): boolean {
  if (href.length > MAX_ADDRESS || /[\s<>|\\]/.test(href) || reveal(href) !== href) return false;
  if (/^mailto:[\w.+-]+@[a-z\d.-]+(?:\?|$)/i.test(href)) return true;
  const host = webHost(href);
  return host !== undefined && host === apparentHost(href);
}

/** Names the host behind `https://good.example@evil.example`, look-alike letters and the like. */
function realHost(href: string): string {
  const host = webHost(href);
  return host === undefined || host === apparentHost(href) ? "" : ` [leads to ${host}]`;
}

function webHost(href: string): string | undefined {
  const start = href.slice(0, MAX_ADDRESS);
  return /^https?:/i.test(start) ? URL.parse(start)?.hostname : undefined;
}

function apparentHost(href: string): string | undefined {
  return /^https?:\/\/([\w.-]+)(?::\d+)?(?:[/?#]|$)/i.exec(href)?.[1]?.toLowerCase();
}
