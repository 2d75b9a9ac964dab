import { agent, groupChat } from "countersign";
import { scriptedModel } from "countersign/testing";

const writer = agent({ name: "writer", description: "Writes taglines.", instructions: "Write a tagline." });
const critic = agent({ name: "critic", description: "Finds faults.", instructions: "Find fault, or say AGREED." });

const inTurns = groupChat({
  name: "in-turns",
  participants: [writer, critic],
  until: (transcript) => transcript.at(-1)?.text === "AGREED",
  maxTurns: 6,
});

const model = scriptedModel(["Approvals, simplified.", "Too bland.", "Sign here.", "AGREED"]);
const [{ transcript, ended }] = (await inTurns.run("An approvals app", { model })).outputs;
console.log(`${transcript.findLast(({ speaker }) => speaker === "writer")?.text} (${ended})`);

const manager = agent({ name: "manager", instructions: "Get one good tagline." });
const managed = groupChat({ name: "managed", participants: [writer, critic], manager });

const directed = scriptedModel([
  { value: { next: "writer", message: "Two words at most." } },
  "Sign here.",
  { value: { next: null, message: "Our tagline: Sign here." } },
]);
const [result] = (await managed.run("An approvals app", { model: directed })).outputs;
console.log(`${result.text} (${result.ended})`);

// Output:
// Sign here. (until)
// Our tagline: Sign here. (done)
