import { agent } from "countersign";
import { scriptedModel } from "countersign/testing";
import { z } from "zod";

// The first answer does not fit the schema, so the agent asks once more.
const model = scriptedModel([{ value: { team: "money" } }, { value: { team: "billing", urgent: true } }]);

const triage = agent({
  name: "triage",
  instructions: "Sort the ticket.",
  output: z.object({ team: z.enum(["billing", "shipping"]), urgent: z.boolean() }),
});
const { value } = await triage.run("I was charged twice!", { model });
console.log(`${value.team}, ${value.urgent ? "today" : "this week"}`);

// Output:
// billing, today
