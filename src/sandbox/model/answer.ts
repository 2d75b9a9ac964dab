import { announcement } from "./announcement.js";
import { exampleOf } from "./example.js";
import type { ChatRequest } from "./protocol.js";
import { excerpt, sentence } from "./wording.js";

/** What the sample says, judged from the shape of the request alone. */
export function sampleAnswer({ messages, tools, response_format: format }: ChatRequest): string {
  const textsOf = (...roles: string[]): string[] =>
    messages.filter(({ role }) => roles.includes(role)).map(({ content }) => content.trim());
  const asked = textsOf("user");
  const [first = ""] = asked;
  const last = asked.at(-1) ?? "";
  const instructions = textsOf("system", "developer").join("\n");

  if (format?.type === "json_schema") return JSON.stringify(exampleOf(format.json_schema.schema, last));

  const topic = field(first, "Topic");
  if (topic) {
    const notes = last.startsWith("Revise the draft.") ? last.split(/^- /m).slice(1) : [];
    return announcement({ topic, style: field(first, "Style"), audience: field(first, "Audience") }, notes);
  }

  // A workflow of one's own often sends a text, and then the change it wants.
  const [text = "", ...changes] = last.split(/^(?:Change|Feedback): */m);
  if (changes.length > 0)
    return [text.trim(), ...changes.map((change) => `_Revised: ${sentence(change)}_`)].join("\n\n");
  if (/\bsummar/i.test(instructions + last.slice(0, 100))) return `In short: ${sentence(excerpt(last, 200))}`;
  if (/\b(announce|draft|write)/i.test(instructions) && last && !last.endsWith("?")) {
    return announcement({ topic: excerpt(last, 200) }, []);
  }
  if (tools) {
    const names = tools.map((tool) => tool.function.name).join(", ");
    return `The sample model does not call your tools (${names}). To see them run, set OPENAI_API_KEY, or script the calls in a test with scriptedModel.`;
  }
  return `This is a sample answer to “${excerpt(last, 200)}”. Connect a model to get a real one.`;
}

/** A labelled value, which runs up to the next label. */
export function field(text: string, label: string): string | undefined {
  const part = text.split(/^(?=(?:Topic|Style|Audience):)/m).find((each) => each.startsWith(`${label}:`));
  return part?.slice(label.length + 1).trim() || undefined;
}
