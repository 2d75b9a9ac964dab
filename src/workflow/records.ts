import type { z } from "zod";
import { checkOptions, Schema, Text } from "./arguments.js";
import { CountersignError } from "./errors.js";

/** A keyed collection that outlives runs. Workflows that use the same name share it. */
export interface Collection<T> {
  readonly name: string;
  readonly schema: z.ZodType<T, T>;
}

/** Writes are on disk when they resolve, and stay even if the step then fails: make them safe to repeat. */
export interface Records<T> {
  get(key: string): Promise<T | undefined>;
  /**
   * Changes one record atomically, and returns what it then holds. `undefined` stands for no record. `change` runs
   * again if someone else wrote first, so it must do nothing but compute. If it throws, nothing is written.
   */
  update<Next extends T | undefined>(key: string, change: (current: T | undefined) => Next): Promise<Next>;
  /** Writes, or with `undefined` deletes, many records in one commit, whatever they held. */
  setMany(entries: Iterable<readonly [key: string, value: T | undefined]>): Promise<void>;
  /** In the order of their keys, read a page at a time. */
  list(prefix?: string): AsyncIterable<[key: string, value: T]>;
}

export function records<T>(collection: Collection<T>): Collection<T> {
  checkOptions("records()", collection, { name: Text, schema: Schema });
  const { name, schema } = collection;
  if (!/^[a-z][\w-]{0,63}$/i.test(name))
    throw new CountersignError("bad-name", `"${name}" is not a valid name for a collection.`);
  return Object.freeze({ name, schema });
}
