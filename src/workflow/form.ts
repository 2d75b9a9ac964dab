import { z } from "zod";
import { CountersignError } from "./errors.js";
import { type Json, type JsonObject, MAX_DEPTH, storable } from "./json.js";
import { nearMiss } from "./near-miss.js";

type Schema = z.core.JSONSchema.BaseSchema;

export interface Field {
  name: string;
  label: string;
  hint?: string;
  required: boolean;
  kind: "text" | "number" | "integer" | "boolean" | "date" | "choice" | "choices" | "lines" | "json";
  options: Json[];
  maxLength?: number;
  /** How many inputs a modal offers for a text that may not fit into one. */
  inputs?: number;
  initial?: Json;
  /** From `.meta({ positional })`: free text that ends in a match of this pattern gives it to this field. */
  positional?: string;
}

/** A schema as people fill it in, in a modal or in a command. */
export interface Form {
  fields: Field[];
  /** The schema is no object, and its one field is the whole value. */
  single: boolean;
}

/** What was typed or picked, by field name. */
export type Entries = Record<string, string | string[] | undefined>;

export class EntryError extends CountersignError {
  readonly field: string;

  constructor(field: Field, problem: string) {
    super("bad-input", `${field.label} ${problem}.`);
    this.field = field.name;
  }
}

export function jsonSchemaOf(schema: z.ZodType): JsonObject {
  return JSON.parse(JSON.stringify(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }))) as JsonObject;
}

export function formOf(jsonSchema: JsonObject): Form {
  const schema = firstVariant(jsonSchema as Schema);
  if (schema.type !== "object" || !schema.properties) return { fields: [fieldOf("input", schema, true)], single: true };
  const required = new Set(schema.required);
  const fields = Object.entries(schema.properties).map(([name, property]) =>
    fieldOf(name, firstVariant(typeof property === "object" ? property : {}), required.has(name)),
  );
  return { fields, single: false };
}

/** The value that the entries spell, unparsed. Throws an `EntryError` if it cannot be read or `schema` refuses it. */
export function readEntries({ fields, single }: Form, entries: Entries, schema?: z.ZodType): Json {
  const values = fields.flatMap((field): [string, Json][] => {
    const entry = entries[field.name];
    const blank = entry === undefined || (typeof entry === "string" && entry.trim() === "");
    if (!blank) return [[field.name, read(field, entry)]];
    if (field.required) throw new EntryError(field, "is missing");
    return [];
  });
  const value = single ? (values[0]?.[1] ?? null) : Object.fromEntries(values);
  const [issue] = schema?.safeParse(structuredClone(value)).error?.issues ?? [];
  const culprit = fields.find(({ name }) => name === issue?.path[0]) ?? fields[0];
  if (issue && culprit) throw new EntryError(culprit, problemOf(issue, entries[culprit.name]));
  return value;
}

function problemOf(issue: z.core.$ZodIssue, entry: Entries[string]): string {
  if (issue.code !== "too_big" || issue.origin !== "string" || issue.path.length > 1 || typeof entry !== "string")
    return `is not valid (${issue.message})`;
  const [length, limit] = [[...entry.trim()].length, issue.maximum].map((count) => count.toLocaleString("en"));
  return `is too long: it has ${length} characters, and the limit is ${limit}`;
}

/** Phones and Macs turn "--" into a dash. The style="…" of an HTML tag is no option. */
const OPTION = /(?<!\S)(?:(?:--|[—–])([a-z][\w-]*)(?:[=:]|([.,;!])?(?!\S))|([a-z][\w-]*)=(?<!<[a-z][^<>]{0,200}))/gi;
/** One dash at the start of a line is a bullet. */
const LIKE_AN_OPTION = /(?<!\S)(`?[-—–]{1,2})(?<!\n.)([a-z][\w-]{2,40})(?![\w-])/gi;
const YES_OR_NO = /^(?:y|yes|true|on|n|no|false|off)$/i;

/** Reads `our launch --style formal`. Free text goes to the first required field. */
export function parseCommand({ fields, single }: Form, text: string): Entries {
  const main = fields.find((field) => field.required) ?? fields[0];
  const entries: Entries = Object.create(null);
  const put = (field: Field | undefined, value: string): void => {
    if (!field || !value) return;
    if (entries[field.name] !== undefined) throw new EntryError(field, "is given twice");
    entries[field.name] = value;
  };
  let [current, start] = [main, 0];
  const take = (end: number): void => {
    const typed = text.slice(start, end).trim();
    const value = current === main ? typed : typed.replace(/^["“]([^"“”]*)["”]$/, "$1");
    // In "--preview our launch", the words are not its yes or no.
    const lacksMain = current !== main && entries[main?.name ?? ""] === undefined;
    const isFlag = current?.kind === "boolean" && start > 0 && (value === "" || (lacksMain && !YES_OR_NO.test(value)));
    if (current && isFlag && YES_OR_NO.test(value.split(/\s/, 1)[0] ?? ""))
      throw new EntryError(current, "must come last, since the word after it could be its yes or no");
    put(current, isFlag ? "yes" : value);
    if (isFlag) put(main, typed);
  };
  for (const { 0: whole, 1: dashed, 2: mark, 3: bare, index } of text.matchAll(OPTION)) {
    const field = single ? undefined : fields.findLast(({ name }) => plain(name) === plain(dashed ?? bare ?? ""));
    if (!field || (mark && field.kind !== "boolean")) continue;
    take(index);
    [current, start] = [field, index + whole.length];
  }
  take(text.length);
  if (main) for (const field of fields.toReversed()) takeEnding(entries, main, field);
  return entries;
}

/** A word that `parseCommand` leaves in the text, though it was probably meant as one of the form's options. */
export function mistypedOption({ fields, single }: Form, text: string): { typed: string; meant: Field } | undefined {
  const options = single ? [] : fields.map(optionOf);
  for (const { 0: typed, 1: dash = "", 2: word = "", index } of text.matchAll(LIKE_AN_OPTION)) {
    const meant = fields[options.indexOf(nearMiss(word, options) ?? "")];
    if (!meant) continue;
    const isExact = plain(meant.name) === plain(word);
    const isRead = text.slice(index, index + typed.length + 2).search(OPTION) === 0;
    if (isExact ? !isRead : /^(?:--|[—–])$/.test(dash)) return { typed, meant };
  }
  return undefined;
}

function takeEnding(entries: Entries, main: Field, { name, positional }: Field): void {
  const text = entries[main.name];
  if (!positional || typeof text !== "string" || entries[name] !== undefined) return;
  const ending = new RegExp(`(?<=[^\\s,])[\\s,]+(${positional})$`, "i").exec(text);
  if (ending) [entries[main.name], entries[name]] = [text.slice(0, ending.index), ending[1]];
}

export function usageOf({ fields, single }: Form): string {
  const main = fields.find((field) => field.required) ?? fields[0];
  const options = fields
    .filter((field) => field !== main)
    .map((field) => {
      const option = field.positional ? field.name : `--${optionOf(field)} …`;
      return field.required ? option : `[${option}]`;
    });
  return [single ? main?.label.toLowerCase() : main?.name, ...options].join(" ").trim();
}

/** How a field is written after `--`, in Slack and on the command line alike. */
export function optionOf({ name }: Field): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1-$2").toLowerCase();
}

/** What help says about a field. */
export function meaningOf({ hint, options }: Field): string {
  return [hint, options.length > 0 && `(${options.join(", ")})`].filter(Boolean).join(" ");
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[_-]/g, "");
}

/** Of a union, such as a start that also takes revisions, people fill in the first member. */
function firstVariant(schema: Schema): Schema {
  const { anyOf, oneOf, ...rest } = schema;
  const variants = (anyOf ?? oneOf)?.filter((variant) => variant.type !== "null");
  if (!variants?.[0]) return schema;
  if (variants.every((variant) => "const" in variant))
    return { ...rest, enum: variants.map((variant) => variant.const ?? null) };
  return firstVariant({ ...variants[0], ...rest });
}

function fieldOf(name: string, schema: Schema, required: boolean): Field {
  const items = typeof schema.items === "object" && !Array.isArray(schema.items) ? schema.items : undefined;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[_-]/g, " ")
    .toLowerCase();
  return {
    name,
    label: schema.title ?? words.charAt(0).toUpperCase() + words.slice(1),
    hint: schema.description,
    required,
    kind: kindOf(schema, items),
    options: schema.enum ?? items?.enum ?? [],
    maxLength: schema.maxLength,
    inputs: typeof schema.inputs === "number" ? schema.inputs : undefined,
    initial: schema.default as Json | undefined,
    positional: schema.positional as string | undefined,
  };
}

function kindOf({ type, format, enum: options }: Schema, items: Schema | undefined): Field["kind"] {
  if (options) return "choice";
  if (type === "string" || type === undefined) return format === "date" ? "date" : "text";
  if (type === "number" || type === "integer" || type === "boolean") return type;
  if (items?.enum) return "choices";
  return items?.type === "string" ? "lines" : "json";
}

function read(field: Field, entry: string | string[]): Json {
  const text = (typeof entry === "string" ? entry : entry.join("\n")).trim();
  switch (field.kind) {
    case "text":
    case "date":
      return text;
    case "number":
    case "integer":
      // "1,500" is fifteen hundred to some and one and a half to others.
      if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)$/.test(text)) return Number(text);
      throw new EntryError(field, "must be a plain number, such as 1500 or 12.5");
    case "boolean":
      if (YES_OR_NO.test(text)) return /^(?:y|t|on)/i.test(text);
      throw new EntryError(field, "must be yes or no");
    case "choice":
      return pick(field, text);
    case "choices":
      return (Array.isArray(entry) ? entry : text.split(",")).map((choice) => pick(field, choice.trim()));
    case "lines":
      return text.split("\n").flatMap((line) => line.trim() || []);
    case "json":
      try {
        return storable(JSON.parse(text));
      } catch {
        throw new EntryError(field, `must be written as JSON, at most ${MAX_DEPTH} levels deep`);
      }
  }
}

function pick(field: Field, text: string): Json {
  const matching = (same: (option: string) => boolean): Json | undefined =>
    field.options.find((option) => same(String(option)));
  const option = matching((each) => each === text) ?? matching((each) => each.toLowerCase() === text.toLowerCase());
  if (option !== undefined) return option;
  throw new EntryError(field, `must be one of: ${field.options.join(", ")}`);
}
