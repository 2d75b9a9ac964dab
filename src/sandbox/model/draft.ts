import { announcement } from "./announcement.js";
import { field } from "./answer.js";
import type { Answer } from "./completion.js";
import { exampleOf } from "./example.js";
import type { ChatRequest } from "./protocol.js";
import { excerpt, sentence } from "./wording.js";

/** A topic with this word in it scores badly, so that the editor can be seen at work. */
const ROUGH = /\brough\b/i;
const FROM_TEMPLATE = /news to share:|announce the following:|tell you about this:/;

/** What the sample says as one of the agents of `/draft`, which it knows by their instructions. */
export function draftAnswer(request: ChatRequest): Answer | string | undefined {
  const [instructions = "", brief = "", ...rest] = request.messages.map(({ content }) => content);
  const part = (label: string): string | undefined =>
    rest.findLast((each) => each.startsWith(label))?.slice(label.length);
  if (instructions.startsWith("You score a text")) return JSON.stringify(scoreOf(brief, part("The text:\n") ?? ""));
  if (instructions.startsWith("You edit a text"))
    return withSection(
      part("The text:\n") ?? "",
      "**What you need to do**\n\nNothing yet. We will tell you in good time.",
    );
  if (instructions.startsWith("You summarise a published text")) return summaryOf(brief);
  if (instructions.startsWith("You write texts that a company"))
    return written(request, brief, part("Source notes:\n"));
  return undefined;
}

function written({ messages, tools }: ChatRequest, brief: string, notes: string | undefined): Answer | string {
  const topic = field(brief, "Topic") ?? brief;
  const found = messages.find(({ role }) => role === "tool")?.content;
  const tool = tools?.[0]?.function;
  if (tool && found === undefined)
    return { toolCalls: [{ name: tool.name, arguments: exampleOf(tool.parameters ?? { type: "object" }, topic) }] };

  const wishes =
    messages
      .findLast(({ content }) => content.startsWith("Revise the draft."))
      ?.content.split(/^- /m)
      .slice(1) ?? [];
  const earlier = messages.find(({ role, content }) => role === "assistant" && content)?.content;
  if (earlier && !FROM_TEMPLATE.test(earlier))
    return `${earlier}\n\n_Revised with this in mind: ${sentence(wishes.at(-1) ?? "")}_`;
  const text = announcement({ topic, style: field(brief, "Style"), audience: field(brief, "Audience") }, wishes);
  const facts = [notes, found].flatMap((each) => (each ? `- ${sentence(excerpt(each, 300))}` : []));
  return facts.length > 0 ? withSection(text, `**Good to know**\n\n${facts.join("\n")}`) : text;
}

function scoreOf(brief: string, text: string): object {
  return ROUGH.test(brief) || text.length < 100
    ? {
        clarity: 74,
        completeness: 58,
        accuracy: 80,
        structure: 68,
        overall: 70,
        feedback: "Say what readers need to do.",
      }
    : {
        clarity: 90,
        completeness: 82,
        accuracy: 88,
        structure: 84,
        overall: 86,
        feedback: "A date would help readers.",
      };
}

function summaryOf(text: string): string {
  const statement = text.split("\n").find((line) => /[.!?]$/.test(line) && !line.startsWith("#"));
  return `In short: ${sentence(excerpt(statement ?? text, 200))}`;
}

/** Before the closing paragraph. */
function withSection(text: string, section: string): string {
  return text.split("\n\n").toSpliced(-1, 0, section).join("\n\n");
}
