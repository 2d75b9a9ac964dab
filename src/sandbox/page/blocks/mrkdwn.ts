import { BARE_URL, BROADCASTS, TOKEN, unescapeText } from "../../slack/markup.js";
import type { Inline, RichTextPart } from "../../slack/rich-text.js";

type Style = Inline["style"];

const MARKS = { "*": "bold", _: "italic", "~": "strike" } as const;
const WORD = String.raw`[\p{L}\p{N}]`;
const QUOTE_MARK = /^(?:&gt;|>) ?/;

const SPAN = new RegExp(
  [
    "`(?<code>[^`\\n]+)`",
    `(?<token>${TOKEN.source})`,
    `(?<url>${BARE_URL.source})`,
    String.raw`:(?<emoji>[a-z\d_+-]+):(?!\d)`,
    `(?<!${WORD})@(?<broadcast>${BROADCASTS.join("|")})(?!${WORD})`,
    String.raw`(?<!${WORD})(?<mark>[*_~])(?!\s)(?<marked>(?:<[^<>\n]*>|(?!\k<mark>)[^<\n])+)\k<mark>(?!${WORD})`,
  ].join("|"),
  "gu",
);

/** Turns Slack's mrkdwn into rich text, so that one component draws both. */
export function parseMrkdwn(source: string, verbatim: boolean): RichTextPart[] {
  const pieces = source.split("```");
  // A fence that is never closed is just text.
  if (pieces.length % 2 === 0) pieces.push(pieces.splice(-2).join("```"));
  return pieces.flatMap((piece, index): RichTextPart[] => {
    const text = piece.replace(/^\n|\n$/g, "");
    if (text === "") return [];
    if (index % 2 === 0) return paragraphs(text, verbatim);
    return [{ type: "rich_text_preformatted", elements: [{ type: "text", text: literal(text) }] }];
  });
}

function paragraphs(text: string, verbatim: boolean): RichTextPart[] {
  const runs: { quoted: boolean; lines: string[] }[] = [];
  for (const line of text.split("\n")) {
    const quoted = QUOTE_MARK.test(line);
    if (runs.at(-1)?.quoted !== quoted) runs.push({ quoted, lines: [] });
    runs.at(-1)?.lines.push(line.replace(QUOTE_MARK, ""));
  }
  return runs.map(({ quoted, lines }) => ({
    type: quoted ? "rich_text_quote" : "rich_text_section",
    elements: spans(lines.join("\n"), verbatim),
  }));
}

function spans(source: string, verbatim: boolean, style?: Style): Inline[] {
  const text = (raw: string): Inline[] => (raw ? [{ type: "text", text: unescapeText(raw), style }] : []);

  function span({ 0: whole, groups = {} }: RegExpExecArray): Inline[] {
    const { code, token, url, emoji, broadcast, mark, marked = "" } = groups;
    if (code) return [{ type: "text", text: literal(code), style: { ...style, code: true } }];
    if (emoji) return [{ type: "emoji", name: emoji }];
    if (mark) return spans(marked, verbatim, { ...style, [MARKS[mark as keyof typeof MARKS]]: true });
    if (!token && verbatim) return text(whole);
    const inline = readToken(token?.slice(1, -1) ?? url ?? `!${broadcast}`);
    return inline ? [{ ...inline, style }] : text(whole);
  }

  const inlines: Inline[][] = [];
  let end = 0;
  for (const match of source.matchAll(SPAN)) {
    inlines.push(text(source.slice(end, match.index)), span(match));
    end = match.index + match[0].length;
  }
  return [...inlines.flat(), ...text(source.slice(end))];
}

function readToken(token: string): Inline | undefined {
  const [target = "", ...rest] = unescapeText(token).split("|");
  const label = rest.join("|") || undefined;
  const [kind, id = "", format = ""] = target.split("^");
  if (target.startsWith("@")) return { type: "user", user_id: target.slice(1) };
  if (target.startsWith("#")) return { type: "channel", channel_id: target.slice(1) };
  if (kind === "!subteam") return { type: "usergroup", usergroup_id: id };
  if (kind === "!date") return { type: "date", timestamp: Number(id), format, fallback: label };
  const range = BROADCASTS.find((name) => target === `!${name}`);
  if (range) return { type: "broadcast", range };
  return URL.canParse(target) ? { type: "link", url: target, text: label } : undefined;
}

/** In code, a link shows as the address that was typed. */
function literal(code: string): string {
  return unescapeText(code.replace(/<(https?:[^<>|]*)>/g, "$1"));
}
