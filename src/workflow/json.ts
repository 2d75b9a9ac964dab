import { hash } from "node:crypto";
import { CountersignError } from "./errors.js";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export const MAX_DEPTH = 100;

/** A deep copy, or an error naming the part that would not come back the same from storage. */
export function storable(value: unknown, what = "The value"): Json {
  return copy(value, [], what);
}

type Path = (string | number)[];

function copy(item: unknown, path: Path, what: string): Json {
  if (path.length > MAX_DEPTH) refuse(`a cycle or more than ${MAX_DEPTH} levels`, path, what);
  if (item === null || typeof item === "string" || typeof item === "boolean") return item;
  // Adding 0 turns -0 into the 0 that JSON would give back.
  if (typeof item === "number") return Number.isFinite(item) ? item + 0 : refuse(String(item), path, what);
  if (typeof item !== "object") return refuse(item === undefined ? "undefined" : `a ${typeof item}`, path, what);
  if (Array.isArray(item)) {
    const items: Json[] = [];
    for (let index = 0; index < item.length; index++) items.push(copyAt(index, item[index], path, what));
    return items;
  }
  const prototype: unknown = Object.getPrototypeOf(item);
  if (prototype !== Object.prototype && prototype !== null) refuse(`a ${item.constructor.name}`, path, what);
  // Spreading keeps a key named __proto__ as data, and so does assigning to a key that is already there.
  const result: Record<string, unknown> = { ...item };
  for (const key of Object.keys(result)) {
    const member = result[key];
    if (member === undefined) delete result[key];
    else if (typeof member !== "string" || path.length === MAX_DEPTH) result[key] = copyAt(key, member, path, what);
  }
  return result as JsonObject;
}

function copyAt(key: string | number, item: unknown, path: Path, what: string): Json {
  path.push(key);
  const result = copy(item, path, what);
  path.pop();
  return result;
}

function refuse(found: string, path: Path, what: string): never {
  const where = path.length > 0 ? ` at ${path.slice(0, 10).join(".")}` : "";
  throw new CountersignError("not-storable", `${what} cannot be stored: it has ${found}${where}. Use plain JSON data.`);
}

export function sha256(text: string): string {
  return hash("sha256", text);
}

/** SHA-256 of the value's JSON with its keys sorted, so that equal values have equal digests. */
export function digestOf(value: Json): string {
  return sha256(canonical(value));
}

function canonical(value: Json): string {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  // Added up and not joined, since a join copies a long text again at every level.
  let members = "";
  if (Array.isArray(value)) {
    for (const item of value) members += `${members && ","}${canonical(item)}`;
    return `[${members}]`;
  }
  for (const key of Object.keys(value).sort())
    members += `${members && ","}${JSON.stringify(key)}:${canonical(value[key] as Json)}`;
  return `{${members}}`;
}

/** The value with `clean` applied to every string in it. */
export function cleanStrings(value: Json, clean: (text: string) => string): Json {
  return JSON.parse(JSON.stringify(value), (_key, item: unknown) =>
    typeof item === "string" ? clean(item) : item,
  ) as Json;
}
