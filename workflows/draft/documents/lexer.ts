import { Lexer, type Links, type Token, Tokenizer, type Tokens } from "marked";

/** As on the review card, anything nested deeper stays as typed. */
const MAX_DEPTH = 16;

/** marked's tokens with nothing lost, and the labels of the link definitions that links use. */
export function lex(markdown: string): { tokens: Token[]; shownInPlace: Set<string> } {
  const tokenizer = new KeepingTokenizer();
  return { tokens: new ShallowLexer({ gfm: true, tokenizer }).lex(markdown), shownInPlace: tokenizer.usedLabels };
}

class ShallowLexer extends Lexer {
  #depth = 0;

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
    if (this.#depth++ < MAX_DEPTH) read();
    else tokens.push({ type: "html", raw: src, text: src });
    this.#depth--;
  }
}

class KeepingTokenizer extends Tokenizer {
  readonly usedLabels = new Set<string>();

  override reflink(src: string, links: Links): Tokens.Link | Tokens.Image | Tokens.Text | undefined {
    const token = super.reflink(src, links);
    if (token && token.type !== "text") {
      const named = token.raw.replace(/\[\]$/, "");
      const label = named.slice(named.lastIndexOf("[") + 1, -1);
      this.usedLabels.add(label.trim().toLowerCase());
    }
    return token;
  }

  /** marked drops the cells beyond the header's. */
  override table(src: string): Tokens.Table | undefined {
    const [head] = /^[^\n]*\n[^\n]*/.exec(src) ?? [];
    const table = head && super.table(head);
    const whole = table && this.rules.block.table.exec(src);
    if (!table || !whole) return undefined;
    const raw = whole[0].trimEnd();
    const lines = raw.split("\n").slice(2);
    return { ...table, raw, rows: lines.map((line) => this.#cells(line)) };
  }

  #cells(line: string): Tokens.TableCell[] {
    const cells = line.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
    return cells
      .slice(cells[0] === "" ? 1 : 0, cells.at(-1) === "" ? -1 : undefined)
      .map((text) => ({ text, tokens: this.lexer.inline(text), header: false, align: null }));
  }
}
