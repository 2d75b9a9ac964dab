import { agent } from "countersign";
import { scriptedModel } from "countersign/testing";

const poet = agent({ name: "poet", instructions: "Answer in three words." });
const model = scriptedModel(["Leaves let go"]);

for await (const event of poet.stream("Autumn", { model })) {
  if (event.type === "text") console.log(`piece: ${event.text.trim()}`);
  if (event.type === "result") console.log(`${event.result.usage.outputTokens} tokens`);
}

// Output:
// piece: Leaves
// piece: let
// piece: go
// 3 tokens
