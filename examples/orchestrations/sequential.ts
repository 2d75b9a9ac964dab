import { agent, sequential } from "countersign";
import { scriptedModel } from "countersign/testing";

const writer = agent({ name: "writer", instructions: "Write a tagline." });
const editor = agent({ name: "editor", instructions: "Make the tagline shorter." });

const flow = sequential({ name: "tagline", participants: [writer, editor] });

const model = scriptedModel(["Have people sign off on it.", "Sign it off."]);
const [{ transcript, ended }] = (await flow.run("An approvals app", { model })).outputs;
for (const { speaker, text } of transcript) console.log(`${speaker}: ${text}`);
console.log(ended);

// Output:
// user: An approvals app
// writer: Have people sign off on it.
// editor: Sign it off.
// done
