import type { KnownBlock } from "@slack/web-api";
import { Cutter } from "./cut.js";
import { blockOf, continuesList, PARAGRAPH_BREAK, type Passage, sectionOf, sharesBlock } from "./passage.js";
import { elementOf, revealed, sizeOf } from "./spans.js";

/** Slack refuses a message of more than 50 blocks or about 13,000 characters. The rest is left for the card. */
const DEFAULT_BUDGET = 9_000;
const MAX_BLOCKS = 35;

/** Enough for the largest wrapping and some text inside it. */
const MIN_BUDGET = 400;

/** Lays passages out on pages whose JSON is at most `budget` characters long. */
export function pagesOf(passages: Passage[], budget: number = DEFAULT_BUDGET): KnownBlock[][] {
  checkBudget(budget);
  const pager = new Pager(budget);
  const shown = passages
    .map((passage) => ({ ...passage, spans: revealed(passage.spans) }))
    .filter((passage) => passage.spans.length > 0);
  for (const [index, passage] of shown.entries()) pager.place(passage, shown[index + 1]);
  return pager.pages.filter((page) => page.length > 0).map((page) => page.map(blockOf));
}

export function checkBudget(budget: number): void {
  if (!(budget >= MIN_BUDGET)) {
    throw new RangeError(`A message needs a budget of at least ${MIN_BUDGET} characters, not ${budget}.`);
  }
}

/** The passages of each block. */
type Page = [Passage, ...Passage[]][];

class Pager {
  readonly pages: Page[] = [];
  readonly #capacity: number;
  #page: Page = [];
  #room = 0;

  constructor(budget: number) {
    this.#capacity = budget - "[]".length;
    this.#turn();
  }

  place(passage: Passage, next: Passage | undefined): void {
    const size = sizeAlone(passage);
    if (size > this.#capacity) {
      this.#spread(passage);
      return;
    }
    // A heading moves to the next page with its text.
    const companion = passage.kind === "heading" && next ? this.#roomToStart(next) : 0;
    const reserved = size + companion <= this.#capacity ? companion : 0;
    if (this.#cost(passage) + reserved > this.#room) this.#turn();
    this.#add(passage);
  }

  /** Fills this page, unless little of it is left, and as many more as it takes. */
  #spread(passage: Passage): void {
    const cutter = new Cutter(passage.spans);
    const later: Passage = passage.kind === "item" ? { kind: "prose", quotes: passage.quotes, spans: [] } : passage;
    const roomFor = (part: Passage): number => this.#room - this.#cost({ ...part, spans: [] });
    if (this.#page.length === MAX_BLOCKS || this.#room < this.#roomToStart(passage)) this.#turn();
    this.#add({ ...passage, spans: cutter.take(roomFor(passage)) });
    while (!cutter.done) {
      this.#turn();
      this.#add({ ...later, spans: cutter.take(roomFor(later)) });
    }
  }

  #roomToStart(passage: Passage): number {
    const size = sizeAlone(passage);
    return size <= this.#capacity ? size : sizeAlone({ ...passage, spans: [] }) + this.#capacity / 2;
  }

  #add(passage: Passage): void {
    this.#room -= this.#cost(passage);
    const block = this.#blockFor(passage);
    if (block) block.push(passage);
    else this.#page.push([passage]);
  }

  /** At most what the passage adds to this page. */
  #cost(passage: Passage): number {
    const block = this.#blockFor(passage);
    if (!block) return this.#page.length < MAX_BLOCKS ? sizeAlone(passage) : Infinity;
    if (passage.kind !== "item") return sizeOf([{ text: PARAGRAPH_BREAK }, ...passage.spans].map(elementOf));
    return continuesList(block.at(-1), passage) ? sizeOf(sectionOf(passage.spans)) : sizeAlone(passage);
  }

  #blockFor(passage: Passage): Passage[] | undefined {
    const block = this.#page.at(-1);
    return block && sharesBlock(block[0], passage) ? block : undefined;
  }

  #turn(): void {
    this.#page = [];
    this.pages.push(this.#page);
    this.#room = this.#capacity;
  }
}

function sizeAlone(passage: Passage): number {
  return sizeOf(blockOf([passage]));
}
