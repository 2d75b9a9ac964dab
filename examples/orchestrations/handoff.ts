import { agent, handoff } from "countersign";
import { scriptedModel } from "countersign/testing";

const triage = agent({ name: "triage", instructions: "Find the right colleague." });
const billing = agent({ name: "billing", description: "Invoices and refunds.", instructions: "Settle it." });
const tech = agent({ name: "tech", description: "Faults and set-up.", instructions: "Fix it." });

const flow = handoff({
  name: "support",
  participants: [triage, billing, tech],
  routes: { triage: ["billing", "tech"], billing: ["triage"], tech: ["triage"] },
});

const model = scriptedModel([{ toolCalls: [{ name: "handoff_to_billing" }] }, "Which invoice?", "It is corrected."]);
let run = await flow.run("I was charged twice.", { model, by: "ana" });
run = await run.respond(run.requests[0].id, { decision: "answer", value: { reply: "Number 7." }, by: "ana" });
run = await run.respond(run.requests[0].id, { decision: "answer", value: {}, by: "ana" });

const [{ transcript, ended }] = run.outputs;
for (const { speaker, text } of transcript) console.log(`${speaker}: ${text}`);
console.log(`Ended by: ${ended}`);

// Output:
// user: I was charged twice.
// triage: Over to billing.
// billing: Which invoice?
// user: Number 7.
// billing: It is corrected.
// Ended by: user
