import { agent, magentic } from "countersign";
import { scriptedModel } from "countersign/testing";

const manager = agent({ name: "manager", instructions: "Get the question answered." });
const researcher = agent({ name: "researcher", description: "Finds figures.", instructions: "Look it up." });
const analyst = agent({ name: "analyst", description: "Does sums.", instructions: "Work it out." });

const flow = magentic({ name: "inquiry", manager, participants: [researcher, analyst], reviewPlan: true });

const ledger = { assessment: "On track.", progressing: true, looping: false };
const model = scriptedModel([
  { value: { facts: [], steps: ["analyst: estimate the rent"] } },
  { value: { facts: ["The lease states it."], steps: ["researcher: read the lease"] } },
  { value: { ...ledger, done: false, next: "researcher", instruction: "Find the rent in the lease." } },
  "$900 a month.",
  { value: { ...ledger, done: true, next: null, instruction: "" } },
  "The office costs $900 a month.",
]);

let run = await flow.run("What does the office cost?", { model });
run = await run.respond(run.requests[0].id, { decision: "revise", feedback: "Do not estimate." });
console.log(run.requests[0].view.body);
run = await run.respond(run.requests[0].id, { decision: "approve" });
console.log(`${run.outputs[0].text} (${run.outputs[0].ended})`);

// Output:
// Task: What does the office cost?
//
// 1. researcher: read the lease
//
// Facts:
//
// - The lease states it.
// The office costs $900 a month. (done)
