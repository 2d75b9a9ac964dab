import { hash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { crc32 } from "node:zlib";
import type { Json, JsonObject } from "../workflow/json.js";
import { Damaged, type Database, type Statement } from "./database.js";

/** Anything shorter stays in its row, where it costs no page of its own. */
const SMALLEST_PART = 640;
const LONGEST_CHUNK = 8 * SMALLEST_PART;
const SHORT_LIST = 16;
/** Characters of long strings whose digests are remembered, and so which are held in memory with the run. */
const MOST_REMEMBERED = 32_000_000;
/** Characters read before Slack's requests get a turn. */
const READ_PER_TURN = 200_000;
/** JSON text never holds a raw newline, so one can introduce a reference. */
const REFERENCE = /\n([\w-]{43})/;

/**
 * Stores one run's values so that size follows what changed. Any long piece of a value's JSON is kept once, under its
 * digest, and a reference stands in its place. Reading checks every digest. Values must not be mutated once packed.
 */
export class Parts {
  /** Characters in the parts that it has written, and in all that those it has read stand for. */
  size = 0;
  readonly #db: Database;
  readonly #runId: string;
  readonly #stored = new Set<string>();
  readonly #unstored = new Map<string, Statement>();
  readonly #read = new Map<string, string>();
  readonly #packed = new WeakMap<object, string>();
  /** Of long strings. A result is packed into a note, the history, and every checkpoint that still holds it. */
  readonly #digests = new Map<string, string>();
  #remembered = 0;
  #readThisTurn = 0;

  constructor(db: Database, runId: string) {
    this.#db = db;
    this.#runId = runId;
  }

  /** The text to store for a value. The parts it needs are added to `statements`. */
  pack(value: Json, statements: Statement[]): string {
    if (typeof value === "string" && value.length >= SMALLEST_PART) return this.#string(value, statements);
    if (value === null || typeof value !== "object" || roomAfter(value, SMALLEST_PART) > 0)
      return this.#cut(JSON.stringify(value), statements);
    const known = this.#packed.get(value);
    if (known !== undefined) return known;
    const before = statements.length;
    const whole = Array.isArray(value)
      ? `[${this.#list(
          value.map((item) => this.pack(item, statements)),
          statements,
        )}]`
      : `{${this.#list(this.#members(value, statements), statements)}}`;
    const text = this.#cut(whole, statements);
    if (statements.length === before) this.#packed.set(value, text);
    return text;
  }

  async unpack<T>(text: string, what: string): Promise<T> {
    const json = await this.#expand(text, what);
    try {
      return JSON.parse(json) as T;
    } catch {
      throw new Damaged(what);
    }
  }

  #string(value: string, statements: Statement[]): string {
    const known = this.#digests.get(value);
    if (known) return this.#refer(known, statements);
    this.#remembered += value.length;
    if (this.#remembered > MOST_REMEMBERED) {
      this.#digests.clear();
      this.#remembered = value.length;
    }
    const digest = this.#add(JSON.stringify(value));
    this.#digests.set(value, digest);
    return this.#refer(digest, statements);
  }

  #members(object: { [key: string]: Json | undefined }, statements: Statement[]): string[] {
    const members: string[] = [];
    for (const key of Object.keys(object)) {
      const item = object[key];
      if (item !== undefined) members.push(`${JSON.stringify(key)}:${this.pack(item, statements)}`);
    }
    return members;
  }

  /** Long lists are cut into chunks, so that adding or removing an item does not store them all again. */
  #list(items: string[], statements: Statement[]): string {
    if (items.length <= SHORT_LIST) return items.join(",");
    const chunks: string[] = [];
    let chunk = "";
    for (const item of items) {
      chunk += chunk ? `,${item}` : item;
      if (!endsChunk(item, chunk.length)) continue;
      chunks.push(this.#cut(chunk, statements));
      chunk = "";
    }
    if (chunk) chunks.push(this.#cut(chunk, statements));
    return this.#list(chunks, statements);
  }

  #cut(text: string, statements: Statement[]): string {
    return text.length < SMALLEST_PART ? text : this.#refer(this.#add(text), statements);
  }

  /** Returns the part's digest. It has one statement, so that a commit which needs it several times writes it once. */
  #add(text: string): string {
    const digest = digestOf(text);
    if (this.#stored.has(digest) || this.#unstored.has(digest)) return digest;
    this.size += text.length;
    this.#unstored.set(digest, {
      sql: "INSERT INTO parts (run_id, digest, text) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
      params: [this.#runId, digest, text],
      onCommit: () => this.#stored.add(digest) && this.#unstored.delete(digest),
    });
    return digest;
  }

  #refer(digest: string, statements: Statement[]): string {
    const insert = this.#unstored.get(digest);
    if (insert) statements.push(insert);
    return `\n${digest}`;
  }

  async #expand(text: string, what: string): Promise<string> {
    // Splitting on a pattern with a group leaves the digests at the odd places.
    const pieces = text.split(REFERENCE);
    for (let index = 1; index < pieces.length; index += 2) {
      const digest = pieces[index] as string;
      pieces[index] = this.#read.get(digest) ?? (await this.#readPart(digest, what));
    }
    return pieces.reduce((text, piece) => text + piece);
  }

  async #readPart(digest: string, what: string): Promise<string> {
    const expanded = await this.#expand(await this.#load(digest, what), what);
    this.#read.set(digest, expanded);
    this.size += expanded.length;
    return expanded;
  }

  async #load(digest: string, what: string): Promise<string> {
    const sql = "SELECT text FROM parts WHERE run_id = ? AND digest = ?";
    const [row] = await this.#db.query<{ text: string }>(sql, [this.#runId, digest]);
    if (!row || digestOf(row.text) !== digest) throw new Damaged(what);
    this.#stored.add(digest);
    this.#readThisTurn += row.text.length;
    if (this.#readThisTurn > READ_PER_TURN) {
      this.#readThisTurn = 0;
      await nextTurn();
    }
    return row.text;
  }
}

/** The items decide where a chunk ends, and not their places, which all shift when one is removed. */
function endsChunk(item: string, length: number): boolean {
  return length >= LONGEST_CHUNK || (length >= SMALLEST_PART && crc32(item.slice(0, 100)) % 4 === 0);
}

/** Roughly what is left of `room` after the value's JSON. It stops looking once there is none. */
export function roomAfter(value: unknown, room: number): number {
  if (typeof value === "string") return room - value.length - 3;
  if (value === null || typeof value !== "object") return room - 5;
  let left = room - 2;
  if (Array.isArray(value))
    for (let index = 0; index < value.length && left > 0; index++) left = roomAfter(value[index], left);
  else for (const key in value) if (left > 0) left = roomAfter((value as JsonObject)[key], left - key.length - 3);
  return left;
}

function digestOf(text: string): string {
  return hash("sha256", text, "base64url");
}
