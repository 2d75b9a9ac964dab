import type { JsonObject } from "../../workflow/json.js";

/** Strict mode takes only some schemas (no optional fields, no records). The others are sent as guidance. */
export async function outputFormat(
  schema: JsonObject,
): Promise<{ name: string; strict: boolean; schema: Record<string, unknown> }> {
  const { toStrictJsonSchema } = await import("openai/lib/transform");
  try {
    return { name: "answer", strict: true, schema: { ...toStrictJsonSchema(schema) } };
  } catch {
    return { name: "answer", strict: false, schema };
  }
}
