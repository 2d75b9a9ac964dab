import { createHash } from "node:crypto";
import { z } from "zod";
import { type AuditRow, toEntry } from "../../store/audit.js";
import type { Scope } from "./scope.js";

const END = "export.end";
const FORMAT = 1;

const Time = z.iso.datetime({ precision: 3 }).transform((text) => Date.parse(text));
/** Taken as it was parsed, since a copy could lose a key or change their order, and so the hash. */
const FactsText = z.custom<object>((value) => value instanceof Object).transform((value) => JSON.stringify(value));

const EntryLine = z.strictObject({
  run: z.string(),
  seq: z.int(),
  at: Time,
  kind: z.string(),
  actor: z.string().nullable(),
  facts: FactsText,
  content: FactsText.nullable(),
  hash: z.string(),
});

const EndLine = z.strictObject({
  kind: z.literal(END),
  format: z.literal(FORMAT),
  scope: z.strictObject({ run: z.string().optional(), from: Time.optional(), to: Time.optional() }),
  digest: z.string(),
});

export type ExportEnd = z.output<typeof EndLine>;

/** Binds an export's entries, in their order, to its scope. It shows a cut or careless edit, but anyone can redo it. */
export class ExportDigest {
  readonly #hash = createHash("sha256");

  add(row: AuditRow): void {
    this.#hash.update(row.hash);
  }

  finish({ run, from, to }: Scope): string {
    return this.#hash.update(JSON.stringify([run, from, to])).digest("hex");
  }
}

export function entryLine(row: AuditRow): string {
  const { run, seq, at, kind, facts, content = null, hash } = toEntry(row);
  return line({ run, seq, at: new Date(at), kind, actor: row.actor, facts, content, hash });
}

export function endLine({ run, from, to }: Scope, digest: string): string {
  const date = (time?: number): Date | undefined => (time === undefined ? undefined : new Date(time));
  return line({ kind: END, format: FORMAT, scope: { run, from: date(from), to: date(to) }, digest });
}

/** Nothing, if the text is not a line of an export. */
export function readLine(text: string): AuditRow | ExportEnd | undefined {
  try {
    const value: { kind?: unknown } = JSON.parse(text);
    return (value.kind === END ? EndLine : EntryLine).safeParse(value).data;
  } catch {
    return undefined;
  }
}

/** JSON leaves characters unescaped that steer a terminal, or that some readers take for the end of a line. */
function line(value: object): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`;
}
