import { type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser, parseDocument, visit } from "yaml";
import { CountersignError, messageOf } from "../workflow/errors.js";

export type Path = readonly PropertyKey[];

/** A YAML file's value, and the way to blame one of its lines. */
export interface ConfigFile {
  value: unknown;
  faultAt(path: Path, problem: string): CountersignError;
}

/** Between brackets, an unquoted `#name` also swallows the closing one. */
const UNQUOTED_CHANNEL = /^[^#\n]*[{[][^#{}[\]\n]*[:,[] *(#[\w-]+)/m;
const UNQUOTED_GROUP = /^@[\w.-]*/;

export const MAX_LEVELS = 50;

export function parseConfigFile(name: string, text: string): ConfigFile {
  if (isTooDeep(text))
    throw new CountersignError(
      "config",
      `${name}: It is nested more than ${MAX_LEVELS} levels deep. Is a bracket left open?`,
    );
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
  const fault = (offset: number, problem: string): CountersignError =>
    new CountersignError("config", `${name}:${lineCounter.linePos(offset).line}: ${problem}`);

  const [offset, problem] =
    syntaxFault(document, text) ?? commentedValue(document, text) ?? circularAlias(document) ?? [];
  if (problem) throw fault(offset ?? 0, problem);
  try {
    return { value: document.toJS(), faultAt: (path, problem) => fault(offsetOf(document, path), problem) };
  } catch (cause) {
    throw new CountersignError("config", `${name}: ${messageOf(cause)}.`, { cause });
  }
}

type Fault = [offset: number, problem: string];

/** Asked first, because building a document recurses. */
function isTooDeep(text: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    // The stack also holds the document and a scalar.
    if (parser.stack.length > MAX_LEVELS + 2) return true;
  }
  return false;
}

function circularAlias(document: Document): Fault | undefined {
  let fault: Fault | undefined;
  visit(document, {
    Alias(_key, alias, above) {
      const isAnchor = (node: unknown): boolean => isNode(node) && "anchor" in node && node.anchor === alias.source;
      if (above.some((node) => isAnchor(node) && node === alias.resolve(document)))
        fault ??= [alias.range?.[0] ?? 0, `*${alias.source} stands inside the value that it refers to.`];
    },
  });
  return fault;
}

function syntaxFault({ errors: [error] }: Document, text: string): Fault | undefined {
  const oddSpace = /^ *(?:[\w-]+:? *)?[\u00a0\u2000-\u200b\u202f\u3000]/m.exec(text);
  if (oddSpace) return [oddSpace.index, "This line has a no-break or other special space. Use plain spaces."];
  if (!error) return undefined;
  const [offset] = error.pos;
  const channel = UNQUOTED_CHANNEL.exec(text);
  if (channel?.[1]) return [channel.index, needsQuotes(channel[1])];
  const [group] = UNQUOTED_GROUP.exec(text.slice(offset)) ?? [];
  if (group) return [offset, `Write "${group}" in quotes: YAML does not allow a value to begin with @.`];
  if (error.code === "TAB_AS_INDENT") return [offset, "This line is indented with a tab. YAML needs spaces."];
  if (error.code === "DUPLICATE_KEY") return [offset, "This key is set twice. Keep one of them."];
  if (error.code === "MULTIPLE_DOCS") return [offset, "A second document begins here. Remove the line of dashes."];
  return [offset, `This is not valid YAML (${error.message}). Check the indentation, colons and quotes.`];
}

/** `channel: #news` is valid YAML, and sets nothing. */
function commentedValue(document: Document, text: string): Fault | undefined {
  let fault: Fault | undefined;
  visit(document, {
    Scalar(_key, { value, range }) {
      const [, channel] = (value === null && range && /^ *(#[^\s#]+) *(?:#|\r|\n|$)/.exec(text.slice(range[0]))) || [];
      if (channel && range) fault ??= [range[0], needsQuotes(channel)];
    },
  });
  return fault;
}

function needsQuotes(channel: string): string {
  return `Write "${channel}" in quotes: without them, YAML takes it for a comment.`;
}

/** Where the path's last key or item is written, or else the nearest one above it. */
function offsetOf(document: Document, path: Path): number {
  const last = path.at(-1);
  if (last === undefined) return document.contents?.range?.[0] ?? 0;
  const above = path.slice(0, -1);
  const parent = document.getIn(above, true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === last)?.key
    : isSeq(parent) && parent.items[Number(last)];
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, above);
}
