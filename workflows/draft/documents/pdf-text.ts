import type { Content, ContentText } from "pdfmake/interfaces.js";
import { COLOUR } from "./look.js";
import type { Typesetter } from "./pdf-fonts.js";
import type { Span } from "./spans.js";

type Run = ContentText & { text: string };

/** pdfmake's time grows with the square of a paragraph's length, and of a word's, so it gets both in pieces. */
const MAX_PARAGRAPH = 6_000;
const PIECE = /.{1,60}(?:\s|$)|.{1,60}/gsu;
const TAB_STOP = 4;

/** The emoji font has no colours, and these mean nothing without theirs. */
const TINTS = { "#CF222E": "🔴🟥❌", "#E16F24": "🟠🟧", "#BF8700": "🟡🟨", "#1A7F37": "🟢🟩✅", "#0969DA": "🔵🟦" };

/** The lines of a paragraph, each of which pdfmake wraps. */
export function pdfText(spans: Span[], typesetter: Typesetter): Content[] {
  let line: Run[] = [];
  const lines = [line];
  let length = 0;
  const newLine = (): void => {
    line = [];
    lines.push(line);
    length = 0;
  };
  for (const span of spans) {
    for (const [index, text] of span.text.split("\n").entries()) {
      if (index > 0) newLine();
      for (const run of runsOf(span, text, typesetter)) {
        if (length > MAX_PARAGRAPH) newLine();
        line.push(run);
        length += run.text.length;
      }
    }
  }
  return lines.map((runs) => ({ text: runs.length > 0 ? runs : " " }));
}

function runsOf(span: Span, line: string, typesetter: Typesetter): Run[] {
  const { bold, italic, strike, code } = span.style ?? {};
  const look = {
    bold,
    italics: italic,
    decoration: strike && ("lineThrough" as const),
    style: code && "code",
    ...(span.link && { link: span.text, color: COLOUR.link }),
  };
  return typesetter.runs({ ...span, text: withoutTabs(line).normalize() }).flatMap(({ text, font }) => {
    const tint = font === "emoji" && Object.entries(TINTS).find(([, emoji]) => emoji.includes(text));
    return (text.match(PIECE) ?? []).map((piece) => ({ ...look, text: piece, font, ...(tint && { color: tint[0] }) }));
  });
}

function withoutTabs(line: string): string {
  const parts = line.split("\t");
  const padded = (part: string): string => part + " ".repeat(TAB_STOP - (part.length % TAB_STOP));
  return parts.slice(0, -1).map(padded).join("") + parts.at(-1);
}
