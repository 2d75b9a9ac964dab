import type { KnownBlock } from "@slack/web-api";
import { diffArrays } from "diff";
import type { Span, Style } from "../../markdown/span.js";
import { clip, literal } from "./literal.js";
import { checkBudget } from "./pages.js";
import { blockOf } from "./passage.js";
import { elementOf, revealed, sizeOf } from "./spans.js";

const DEFAULT_BUDGET = 7_000;

/** Comparing takes words × edits steps at worst, and more edits than this would not fit in a message. */
const MAX_EDITS = 1_000;

const CONTEXT_WORDS = 6;
const MAX_CONTEXT_WORD = 40;

/** A text of some length is rewritten when it keeps less than this share of its words: the rest match by chance. */
const MIN_KEPT = 1 / 3;
const SHORT_TEXT = 30;

/** Chinese and Japanese have no spaces, so each character counts as a word. */
const WORD = /([\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]\p{M}*|[^ \t\r\n\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+)([ \t\r\n]*)/gu;

type Word = { text: string; space: string };

/** One change, and the unchanged words between it and the one before. */
type Change = { kept: Word[]; removed: Word[]; added: Word[] };

/** What changed, word by word, in one message: removed words struck through, added words in bold. */
export function changeBlocks(before: string, after: string, budget: number = DEFAULT_BUDGET): KnownBlock[] {
  checkBudget(budget);
  if (before === after) return [literal("The text is unchanged.")];
  const [old, next] = [wordsOf(before), wordsOf(after)];
  const lengths = `It had ${count(old.length, "word")} and now has ${count(next.length, "word")}.`;
  const compared = compare(old, next);
  if (!compared) {
    return [literal(`Too much changed to show: over ${count(MAX_EDITS, "word")} removed or added. ${lengths}`)];
  }
  const { changes, ending } = compared;
  if (changes.length === 0) return [literal("Only spacing or line breaks changed.")];

  const removed = changes.reduce((sum, change) => sum + change.removed.length, 0);
  const added = next.length - old.length + removed;
  const totals = `${count(removed, "word")} removed, ${count(added, "word")} added`;
  if (
    old.length > SHORT_TEXT &&
    next.length > SHORT_TEXT &&
    old.length - removed < MIN_KEPT * Math.min(old.length, next.length)
  ) {
    return [literal(`The text was rewritten: ${totals}. ${lengths}`)];
  }
  return fitted(changes, ending, totals, budget);
}

function wordsOf(text: string): Word[] {
  // The last word gets a space too, since removed words may be shown after it.
  return Array.from(`${text.trimEnd()} `.matchAll(WORD), ([, word = "", space = ""]) => ({
    text: word,
    space: space.includes("\n") ? "\n" : space && " ",
  }));
}

function compare(old: Word[], next: Word[]): { changes: Change[]; ending: Word[] } | undefined {
  const parts = diffArrays(old, next, { comparator: (a, b) => a.text === b.text, maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const changes: Change[] = [];
  let change: Change = { kept: [], removed: [], added: [] };
  for (const { value, added, removed } of parts) {
    if (added || removed) {
      change[added ? "added" : "removed"] = value;
      if (changes.at(-1) !== change) changes.push(change);
    } else change = { kept: value, removed: [], added: [] };
  }
  return { changes, ending: changes.at(-1) === change ? [] : change.kept };
}

/** As many whole changes as fit, from the top, and a note if that is not all of them. */
function fitted(changes: Change[], ending: Word[], totals: string, budget: number): KnownBlock[] {
  const quote = (spans: Span[]): KnownBlock => blockOf([{ kind: "prose", quotes: 1, spans }]);
  const pieces = changes.map(({ kept, removed, added }, index) =>
    revealed([
      { text: context(kept, index === 0 ? 0 : CONTEXT_WORDS, CONTEXT_WORDS) },
      ...marked(removed, { strike: true }, added.length > 0),
      ...marked(added, { bold: true }, false),
    ]),
  );
  const whole = [quote([...pieces.flat(), ...revealed([{ text: context(ending, CONTEXT_WORDS, 0) }])])];
  if (JSON.stringify(whole).length <= budget) return whole;

  const note = (shown: number): KnownBlock =>
    literal(`Too long to show in full: ${shown} of ${count(changes.length, "change")} shown. In all, ${totals}.`);
  const ellipsis = { text: "…" };
  let room = budget - sizeOf([quote([ellipsis]), note(changes.length)]);
  const shown: Span[][] = [];
  for (const piece of pieces.slice(0, -1)) {
    room -= sizeOf(piece.map(elementOf));
    if (room < 0) break;
    shown.push(piece);
  }
  return shown.length > 0 ? [quote([...shown.flat(), ellipsis]), note(shown.length)] : [note(0)];
}

/** The first and last few of some unchanged words. */
function context(words: Word[], first: number, last: number): string {
  const short = (some: Word[]): string => some.map(({ text, space }) => clip(text, MAX_CONTEXT_WORD) + space).join("");
  if (words.length <= first + last) return short(words);
  const gap = first === 0 ? "… " : last === 0 ? "…" : "…\n… ";
  return short(words.slice(0, first)) + gap + short(words.slice(words.length - last));
}

function marked(words: Word[], style: Style, replaced: boolean): Span[] {
  const last = words.at(-1);
  if (!last) return [];
  const text = words.map((word) => word.text + (word === last ? "" : word.space)).join("");
  return [{ text, style }, { text: replaced ? " " : last.space }];
}

function count(number: number, noun: string): string {
  return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;
}
