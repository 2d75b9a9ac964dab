import { z } from "zod";
import { CountersignError, messageOf } from "../workflow/errors.js";
import { type Json, type JsonObject, storable } from "../workflow/json.js";
import { describeIssues } from "../workflow/values.js";

export type Reading = { ok: true; value: Json } | { ok: false; problem: string };

/** A schema as a model meets it: described as JSON Schema, and answered in JSON text. */
export interface Shape {
  jsonSchema: JsonObject;
  read(text: string): Promise<Reading>;
}

/** A step may make its agent anew for each run, with the same schemas. */
const descriptions = new WeakMap<z.ZodType, Record<string, unknown>>();

/** With `parsed: false` the value is only checked, for a receiver that parses it itself. */
export function shapeOf(schema: z.ZodType, what: string, { parsed = true } = {}): Shape {
  const plain = describe(schema, what);
  // Providers take only an object at the root.
  const wrapped = plain.type !== "object";
  return {
    jsonSchema: wrapped ? describe(z.object({ value: schema }), what) : plain,
    async read(text) {
      const json = readJson(text);
      if (!json.ok) return json;
      const given = wrapped ? unwrap(json.value) : json.value;
      const { data, error } = await schema.safeParseAsync(given);
      if (error) return { ok: false, problem: describeIssues(error) };
      return { ok: true, value: parsed ? storable(data, what) : given };
    },
  };
}

export function readJson(text: string): Reading {
  // Servers that do not enforce a schema tend to fence their JSON, and to send nothing for "no arguments".
  const bare = text.trim().replace(/^```(?:json)?\n(.*)```$/s, "$1");
  try {
    return { ok: true, value: storable(JSON.parse(bare || "{}")) };
  } catch {
    return { ok: false, problem: "it is not valid JSON" };
  }
}

function unwrap(json: Json): Json {
  const isWrapper = typeof json === "object" && json !== null && Object.keys(json).join() === "value";
  return isWrapper ? ((json as JsonObject).value as Json) : json;
}

function describe(schema: z.ZodType, what: string): JsonObject {
  try {
    const { $schema: _dialect, ...described } = descriptions.get(schema) ?? z.toJSONSchema(schema, { io: "input" });
    descriptions.set(schema, described);
    return storable(described) as JsonObject;
  } catch (cause) {
    throw new CountersignError("bad-schema", `${what} cannot be described to a model: ${messageOf(cause)}.`, { cause });
  }
}
