import { agent, type ContextProvider } from "countersign";
import { scriptedModel } from "countersign/testing";

const taglines: string[] = [];

const memory: ContextProvider = {
  provide: () => (taglines.length > 0 ? `Already used: ${taglines.join(" ")}` : undefined),
  record({ text }) {
    taglines.push(text);
  },
};
const writer = agent({ name: "writer", instructions: "Write a new tagline.", context: [memory] });

const model = scriptedModel(["Sign here.", "Seen and agreed."]);
await writer.run("For the home page", { model });
await writer.run("For the newsletter", { model });
for (const { messages } of model.requests) console.log(JSON.stringify(messages[0]?.content));

// Output:
// "Write a new tagline."
// "Write a new tagline.\n\nAlready used: Sign here."
