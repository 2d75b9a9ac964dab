import { agent, agentFrom, executor, toolFrom, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { z } from "zod";

const count = executor({ id: "count", input: z.string(), run: (text) => `${text.split(" ").length} words` });
const wordCount = workflow({ name: "word-count", description: "Counts the words of a text.", start: count }).build();
const translator = agent({ name: "translator", description: "Translates into French.", instructions: "Translate." });
const editor = agent({ name: "editor", instructions: "Edit the text." });

const chief = editor.with({
  instructions: "Have it translated, and count its words.",
  tools: [toolFrom(translator, { needsApproval: false }), toolFrom(wordCount, { needsApproval: false })],
});
const counter = agentFrom(wordCount);

const model = scriptedModel([
  { toolCalls: [{ name: "translator", arguments: { value: "Good morning" } }] },
  "Bonjour à tous",
  { toolCalls: [{ name: "word-count", arguments: { value: "Bonjour à tous" } }] },
  "Done.",
]);
const { session } = await chief.run("Good morning", { model });
for (const { role, content } of session) if (role === "tool") console.log(content);
console.log((await counter.run("Good morning")).text);

// Output:
// Bonjour à tous
// 3 words
// 2 words
