import type { View } from "../../workflow/request.js";
import type { ToolView } from "./tool.js";

/** Whatever could end the code block, or is invisible, looks like a space or reorders text. */
const DECEPTIVE = /`{3,}|(?![ \t\r\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** The arguments come first, so that nothing `show` takes from them can hide them or pose as them. */
export function approvalView(agent: string, tool: string, json: string, shown: ToolView = {}): View {
  return {
    title: shown.title ?? `${agent} wants to call ${tool}`,
    body: [`\`\`\`json\n${json.replace(DECEPTIVE, escaped)}\n\`\`\``, shown.body].filter(Boolean).join("\n\n"),
    fields: [{ label: "Tool", value: tool }, ...(shown.fields ?? [])],
  };
}

/** JSON's own escapes, so that the block still parses to the very same arguments. */
function escaped(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
