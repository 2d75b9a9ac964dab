import { agent, type Message } from "countersign";
import { scriptedModel } from "countersign/testing";

const guide = agent({ name: "guide", instructions: "Be brief." });
const model = scriptedModel(["Lisbon.", "About half a million."]);

const first = await guide.run("What is the capital of Portugal?", { model });
const stored: Message[] = JSON.parse(JSON.stringify(first.session));
const second = await guide.run([...stored, "How many people live there?"], { model });
for (const { role, content } of second.session) console.log(`${role}: ${content}`);

// Output:
// user: What is the capital of Portugal?
// assistant: Lisbon.
// user: How many people live there?
// assistant: About half a million.
