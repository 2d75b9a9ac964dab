import type { z } from "zod";
import { excerpt } from "./wording.js";

type Schema = z.core.JSONSchema.JSONSchema;

const FORMATS: Record<string, string> = {
  date: "2030-01-15",
  "date-time": "2030-01-15T09:00:00Z",
  time: "09:00:00",
  duration: "P1D",
  email: "sample@example.com",
  uri: "https://example.com/sample",
  uuid: "00000000-0000-4000-8000-000000000000",
  ipv4: "192.0.2.1",
};

/** Below this depth lists are empty and choices null where they can be, so that a recursive schema ends. */
const DEEP = 6;

/** A value that fits a JSON Schema. It does not follow `pattern`. */
export function exampleOf(root: object, prompt: string): unknown {
  function example(part: unknown, name: string, depth: number): unknown {
    const schema = (typeof part === "object" ? part : {}) as Schema;
    if (depth > 4 * DEEP) return null;
    if (schema.$ref) return example(resolve(root, schema.$ref), name, depth + 1);
    if (schema.const !== undefined) return schema.const;
    if (schema.enum) return schema.enum[0];
    const choices = schema.anyOf ?? schema.oneOf;
    if (choices) return example(choices.at(depth > DEEP ? -1 : 0), name, depth + 1);

    switch ([schema.type].flat()[0]) {
      case "object": {
        const fields = Object.entries(schema.properties ?? {}).filter(
          ([key]) => depth <= DEEP || schema.required?.includes(key),
        );
        return Object.fromEntries(fields.map(([key, field]) => [key, example(field, key, depth + 1)]));
      }
      case "array": {
        const length = Math.max(schema.minItems ?? 0, Math.min(schema.maxItems ?? 2, depth > DEEP ? 0 : 2));
        const items = schema.prefixItems ?? Array.from({ length }, () => schema.items);
        return items.map((item, index) => example(item, `${name} ${index + 1}`, depth + 1));
      }
      case "integer":
      case "number":
        return numberFor(schema);
      case "boolean":
        return true;
      case "null":
        return null;
      default: {
        const text = `Sample ${name} for “${excerpt(prompt, 60)}”`;
        return FORMATS[schema.format ?? ""] ?? text.padEnd(schema.minLength ?? 0, ".").slice(0, schema.maxLength);
      }
    }
  }
  return example(root, "answer", 0);
}

function resolve(root: object, reference: string): unknown {
  const keys = reference.split("/").slice(1);
  return keys.reduce<unknown>((part, key) => (part as Record<string, unknown> | undefined)?.[key], root);
}

/** The allowed number nearest to 1. */
function numberFor({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }: Schema): number {
  const step = multipleOf ?? (type === "integer" ? 1 : 2 ** -10);
  const low = typeof exclusiveMinimum === "number" ? exclusiveMinimum + step / 2 : (minimum ?? -Infinity);
  const high = typeof exclusiveMaximum === "number" ? exclusiveMaximum - step / 2 : (maximum ?? Infinity);
  return Math.min(Math.ceil(Math.max(low, 1) / step), Math.floor(high / step)) * step;
}
