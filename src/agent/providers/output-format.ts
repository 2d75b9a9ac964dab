import type { JsonObject } from "../../workflow/json.js";

/** Kept, since even a module that is loaded is slow to import again. */
let transform: Promise<typeof import("openai/lib/transform")> | undefined;

/** Strict mode takes only some schemas (no optional fields, no records). The others are sent as guidance. */
export async function outputFormat(
  schema: JsonObject,
): Promise<{ name: string; strict: boolean; schema: Record<string, unknown> }> {
  transform ??= import("openai/lib/transform");
  const { toStrictJsonSchema } = await transform;
  try {
    return { name: "answer", strict: true, schema: { ...toStrictJsonSchema(schema) } };
  } catch {
    return { name: "answer", strict: false, schema };
  }
}
