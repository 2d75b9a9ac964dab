import { agent, concurrent } from "countersign";
import { scriptedModel } from "countersign/testing";

const legal = agent({ name: "legal", instructions: "Name the legal risks." });
const sales = agent({ name: "sales", instructions: "Judge the demand.", timeout: "2m" });
const editor = agent({ name: "editor", instructions: "Write a recommendation." });

const flow = concurrent({
  name: "opinions",
  participants: [legal, sales],
  aggregate: editor,
  allow: ["failed", "timed-out"],
});

const replies = { legal: "Needs a permit.", sales: new Error("No data."), editor: "Get a permit. Demand is unknown." };
const model = scriptedModel(({ agent }) => replies[agent as keyof typeof replies]);
const [{ text, ended, missing }] = (await flow.run("Sell e-bikes?", { model })).outputs;
console.log(text);
console.log(ended, JSON.stringify(missing));

// Output:
// Get a permit. Demand is unknown.
// partial [{"speaker":"sales","error":"No data."}]
