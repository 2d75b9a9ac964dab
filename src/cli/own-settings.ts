import { z } from "zod";
import { jsonSchemaOf } from "../workflow/form.js";
import type { Graph } from "../workflow/graph.js";
import { suggest } from "../workflow/near-miss.js";
import { BUILT_IN_SETTINGS } from "../workflow/office.js";
import type { ConfigFile, Path } from "./config-file.js";

type Schema = z.core.JSONSchema.BaseSchema;

/** Throws unless the keys that Countersign does not know under `workflows.NAME` are what the workflow declares. */
export function checkOwnSettings(file: ConfigFile, { name, settings = z.object({}) }: Graph, given: object = {}): void {
  const own = Object.fromEntries(Object.entries(given).filter(([key]) => !BUILT_IN_SETTINGS.includes(key)));
  const refuse = (within: Path, problem: string): never => {
    const path = ["workflows", name, ...within];
    throw file.faultAt(path, `${z.core.toDotPath(path)} ${problem}`);
  };

  const [stray] = strayKeys(jsonSchemaOf(settings), own, []);
  if (stray) {
    const known = stray.path.length === 1 ? [...BUILT_IN_SETTINGS, ...stray.known] : stray.known;
    refuse(stray.path, `is not a setting. ${suggest(String(stray.path.at(-1)), known)}`);
  }
  const [issue] = settings.safeParse(own, { reportInput: true }).error?.issues ?? [];
  if (issue) refuse(issue.path, problemOf(issue));
}

/** The value is quoted only where a number, a switch or a choice belongs. Anywhere else it may be a secret. */
function problemOf(issue: z.core.$ZodIssue): string {
  const { code, input, message } = issue;
  if (input === undefined) return "is missing.";
  const wanted = "expected" in issue ? issue.expected : "origin" in issue ? issue.origin : code;
  const quotable = typeof input !== "object" && ["number", "int", "boolean", "invalid_value"].includes(String(wanted));
  return quotable ? `cannot be ${JSON.stringify(input).slice(0, 80)} (${message}).` : `is not valid (${message}).`;
}

/** zod drops a key that an object does not declare, which would leave a misspelt setting without effect. */
function strayKeys(schema: unknown, value: unknown, path: Path): { path: Path; known: string[] }[] {
  if (typeof schema !== "object" || typeof value !== "object" || value === null) return [];
  const { properties, additionalProperties, items } = schema as Schema;
  if (Array.isArray(value)) return value.flatMap((item, index) => strayKeys(items, item, [...path, index]));
  return Object.entries(value).flatMap(([key, item]) => {
    const declared = properties && Object.hasOwn(properties, key) ? properties[key] : undefined;
    const inner = declared ?? (path.length > 0 && additionalProperties);
    if (inner) return strayKeys(inner, item, [...path, key]);
    return properties ? [{ path: [...path, key], known: Object.keys(properties) }] : [];
  });
}
