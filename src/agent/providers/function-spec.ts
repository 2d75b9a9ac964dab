import type { ToolSpec } from "../model.js";

/** JSON Schema and MCP let an object have no `properties`. OpenAI refuses the whole request for that. */
export function functionSpec(spec: ToolSpec): ToolSpec {
  return { ...spec, parameters: { ...spec.parameters, properties: spec.parameters.properties ?? {} } };
}
