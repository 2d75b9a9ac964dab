import { executor, humanReview, workflow } from "countersign";
import { z } from "zod";

const check = humanReview({ id: "check", subject: z.string(), show: (body) => ({ title: "Legal check", body }) });
const cleared = executor({ id: "cleared", input: check.approved, run: ({ request }) => request.subject });
const legal = workflow({ name: "legal", start: check, output: z.string() }).edge(check.approved, cleared).build();

const write = executor({ id: "write", input: z.number(), run: (percent) => `${percent}% off today` });
const send = executor({ id: "send", input: z.string(), run: (text) => `Sent: ${text}` });
const flow = workflow({ name: "sale", start: write }).chain(write, legal, send).build();

const waiting = await flow.run(20);
const [{ id, view }] = waiting.requests;
console.log(`${view.title}: ${view.body}`);
console.log((await waiting.respond(id, { decision: "approve" })).outputs[0]);

// Output:
// Legal check: 20% off today
// Sent: 20% off today
