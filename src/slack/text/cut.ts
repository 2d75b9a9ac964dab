import { type Span, textOf } from "../../markdown/span.js";
import { graphemeBoundary } from "./graphemes.js";
import { elementOf, sizeOf } from "./spans.js";

/** Hands out the spans of a long passage a page at a time. */
export class Cutter {
  /** Last span first, so that taking from the front and putting back cost nothing. */
  readonly #rest: Span[];

  constructor(spans: Span[]) {
    this.#rest = spans.toReversed();
  }

  get done(): boolean {
    return this.#rest.length === 0;
  }

  /** The next spans, within `room` characters of JSON: ending at a line, else a word, else a grapheme. */
  take(room: number): Span[] {
    const taken: Span[] = [];
    let left = room;
    for (let span = this.#rest.pop(); span; span = this.#rest.pop()) {
      const size = span.text.length > left ? Infinity : sizeOf(elementOf(span));
      if (size > left) {
        const fitting = textOf(taken).length + (span.link && taken.length > 0 ? 0 : fittingLength(span, left));
        taken.push(span);
        return this.#keep(taken, bestCut(textOf(taken.map(({ text }) => ({ text: text.slice(0, room) }))), fitting));
      }
      taken.push(span);
      left -= size;
    }
    return taken;
  }

  /** Returns the first `length` characters of `spans` and puts the rest back. Half an address is not a link. */
  #keep(spans: Span[], length: number): Span[] {
    let start = 0;
    const head: Span[] = [];
    const tail: Span[] = [];
    for (const span of spans) {
      const { text, style } = span;
      if (start + text.length <= length) head.push(span);
      else if (start >= length) tail.push(span);
      else {
        head.push({ text: text.slice(0, length - start), style });
        tail.push({ text: text.slice(length - start), style });
      }
      start += text.length;
    }
    for (const span of tail.reverse()) this.#rest.push(span);
    return head;
  }
}

/** How much of a span's text fits, in whole code points, and short of all of it. */
function fittingLength({ text, style }: Span, room: number): number {
  let left = room - sizeOf(elementOf({ text: "", style }));
  let length = 0;
  for (const character of text.slice(0, room)) {
    left -= JSON.stringify(character).length - '""'.length;
    if (left < 0 || length + character.length >= text.length) break;
    length += character.length;
  }
  return length;
}

function bestCut(text: string, limit: number): number {
  const head = text.slice(0, limit);
  // A break in the first half would waste most of a page.
  const afterBreak = ["\n", " "].map((mark) => head.lastIndexOf(mark) + 1).find((offset) => offset > limit / 2);
  const afterWord = Math.max(head.lastIndexOf("\n"), head.lastIndexOf(" ")) + 1;
  // Only a grapheme larger than a page is cut between its code points.
  return graphemeBoundary(text, afterBreak ?? (afterWord || limit)) || graphemeBoundary(text, limit) || limit;
}
