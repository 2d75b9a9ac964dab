import { Lexer, type Links, type Token, Tokenizer, type Tokens } from "marked";

/** Deeper than any real document, and far short of the stack's end. */
export const MAX_DEPTH = 16;

/** How many characters marked may read, or copy from link definitions, for each character of a document. */
const READS_PER_CHARACTER = 24;
const COPIES_PER_CHARACTER = 2;

/** The lines of one list item, with all that is nested in it. What follows is read as if it stood outside the list. */
export const MAX_ITEM_LINES = 2000;
const BULLET = /^( *)(?:[*+-]|\d{1,9}[.)])(?:[ \t]|$)/;

/** Allowances start as if for a document this much longer, so that short ones never run out. */
const HEAD_START = 50_000;

/**
 * marked's tokens, with nothing lost and in linear time. Markup nested too deeply or too costly to match comes back
 * as typed, table rows keep exactly the cells they have, and `shownInPlace` tells the definitions that links use.
 */
export function lex(markdown: string): { tokens: Token[]; shownInPlace: Set<string> } {
  const tokenizer = new BoundedTokenizer(markdown.length);
  return { tokens: new BoundedLexer(tokenizer, markdown.length).lex(markdown), shownInPlace: tokenizer.usedLabels };
}

class Allowance {
  #left: number;

  constructor(documentLength: number, perCharacter: number) {
    this.#left = (documentLength + HEAD_START) * perCharacter;
  }

  get spent(): boolean {
    return this.#left < 0;
  }

  spend(characters: number): void {
    this.#left -= characters;
  }
}

/** marked recurses for each level of nesting, reading the contents again, and sometimes several times. */
class BoundedLexer extends Lexer {
  readonly #reads: Allowance;
  #depth = 0;

  constructor(tokenizer: Tokenizer, documentLength: number) {
    super({ gfm: true, tokenizer });
    this.#reads = new Allowance(documentLength, READS_PER_CHARACTER);
  }

  override blockTokens<T extends Token[]>(src: string, tokens?: T, lastParagraphClipped?: boolean): T {
    const into = tokens ?? [];
    this.#descend(src, into, () => super.blockTokens(src, into, lastParagraphClipped));
    return into as T;
  }

  override inlineTokens(src: string, tokens: Token[] = []): Token[] {
    this.#descend(src, tokens, () => super.inlineTokens(src, tokens));
    return tokens;
  }

  #descend(src: string, tokens: Token[], read: () => void): void {
    if (this.#depth >= MAX_DEPTH || this.#reads.spent) {
      tokens.push({ type: "html", raw: src, text: src });
      return;
    }
    this.#reads.spend(src.length);
    this.#depth++;
    read();
    this.#depth--;
  }
}

class BoundedTokenizer extends Tokenizer {
  readonly usedLabels = new Set<string>();
  readonly #partnerSearches: Allowance;
  readonly #underlineSearches: Allowance;
  readonly #itemSearches: Allowance;
  readonly #copies: Allowance;

  constructor(documentLength: number) {
    super();
    this.#partnerSearches = new Allowance(documentLength, READS_PER_CHARACTER);
    this.#underlineSearches = new Allowance(documentLength, READS_PER_CHARACTER);
    this.#itemSearches = new Allowance(documentLength, READS_PER_CHARACTER);
    this.#copies = new Allowance(documentLength, COPIES_PER_CHARACTER);
  }

  override emStrong(src: string, maskedSrc: string, prevChar?: string): Tokens.Em | Tokens.Strong | undefined {
    return this.#search(src, () => super.emStrong(src, maskedSrc, prevChar));
  }

  override del(src: string, maskedSrc: string, prevChar?: string): Tokens.Del | undefined {
    return this.#search(src, () => super.del(src, maskedSrc, prevChar));
  }

  /** From each line of a list item, marked looks for a heading's underline as far as the next blank line. */
  override lheading(src: string): Tokens.Heading | undefined {
    if (this.#underlineSearches.spent) return undefined;
    const blankLine = src.indexOf("\n\n");
    this.#underlineSearches.spend(blankLine < 0 ? src.length : blankLine);
    return super.lheading(src);
  }

  /** For each line that goes on with an item, marked may copy the item so far. */
  override list(src: string): Tokens.List | undefined {
    if (this.#itemSearches.spent || !this.rules.block.list.test(src)) return undefined;
    const { end, isCut } = extentOfList(src);
    this.#itemSearches.spend(end);
    return super.list(isCut ? src.slice(0, end) : src);
  }

  /** One long address, referred to many times, would multiply the document. */
  override reflink(src: string, links: Links): Tokens.Link | Tokens.Image | Tokens.Text | undefined {
    if (this.#copies.spent) {
      this.usedLabels.clear();
      return undefined;
    }
    const token = super.reflink(src, links);
    if (token && token.type !== "text") {
      this.#copies.spend(token.href.length + (token.title?.length ?? 0));
      this.usedLabels.add(labelOf(token.raw));
    }
    return token;
  }

  /** marked drops the cells beyond the header's, and pads short rows, which takes rows × columns. */
  override table(src: string): Tokens.Table | undefined {
    const [head] = /^[^\n]*\n[^\n]*/.exec(src) ?? [];
    const table = head && super.table(head);
    const whole = table && this.rules.block.table.exec(src);
    if (!table || !whole) return undefined;
    const raw = whole[0].trimEnd();
    const rows = raw.split("\n").slice(2);
    return { ...table, raw, rows: rows.map((row) => cellsOf(row).map((text) => this.#cell(text))) };
  }

  #cell(text: string): Tokens.TableCell {
    return { text, tokens: this.lexer.inline(text), header: false, align: null };
  }

  /** An opening mark that finds no partner may have searched all the rest of its paragraph. */
  #search<T>(src: string, find: () => T | undefined): T | undefined {
    if (this.#partnerSearches.spent) return undefined;
    const token = find();
    if (!token && /^[*_~]/.test(src)) this.#partnerSearches.spend(src.length);
    return token;
  }
}

/** How far the list that begins `src` can reach at most, or where one of its items gets too long. */
function extentOfList(src: string): { end: number; isCut: boolean } {
  const indent = src.search(/[^ ]/);
  let [itemLines, afterBlank] = [0, false];
  for (const { 0: whole, index } of src.matchAll(/[^\n]*\n?/g)) {
    const line = whole.replace("\n", "");
    const isBlank = /^[ \t]*$/.test(line);
    if ((BULLET.exec(line)?.[1]?.length ?? Infinity) <= indent) itemLines = 0;
    else if (/^#{1,6} /.test(line) || (afterBlank && /^\S/.test(line))) return { end: index, isCut: false };
    if (!isBlank && ++itemLines > MAX_ITEM_LINES) return { end: index, isCut: true };
    afterBlank = isBlank;
  }
  return { end: src.length, isCut: false };
}

function labelOf(reference: string): string {
  const named = reference.endsWith("[]") ? reference.slice(0, -2) : reference;
  return named
    .slice(named.lastIndexOf("[") + 1, -1)
    .trim()
    .toLowerCase();
}

function cellsOf(row: string): string[] {
  const cells = row.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
  return cells.slice(cells[0] === "" ? 1 : 0, cells.at(-1) === "" ? -1 : undefined);
}
