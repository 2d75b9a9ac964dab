import { executor, workflow } from "countersign";
import { z } from "zod";

const Refund = z.object({ kind: z.literal("refund"), dollars: z.number() });
const Bug = z.object({ kind: z.literal("bug"), page: z.string() });

const ticket = executor({ id: "ticket", input: z.union([Refund, Bug]), run: (given) => given });
const fix = executor({ id: "fix", input: Bug, run: ({ page }) => `Fix ${page}` });
const escalate = executor({ id: "escalate", input: Refund, run: ({ dollars }) => `Escalate $${dollars}` });
const pay = executor({ id: "pay", input: Refund, run: ({ dollars }) => `Pay $${dollars}` });

// The first case narrows the type: only bugs reach `fix`, and only refunds are left for the others.
const flow = workflow({ name: "triage", start: ticket })
  .switch(ticket)
  .case((each) => each.kind === "bug", fix)
  .case(({ dollars }) => dollars > 100, escalate, "large")
  .default(pay)
  .build();

console.log((await flow.run({ kind: "bug", page: "/cart" })).outputs[0]);
console.log((await flow.run({ kind: "refund", dollars: 250 })).outputs[0]);
console.log((await flow.run({ kind: "refund", dollars: 20 })).outputs[0]);

// Output:
// Fix /cart
// Escalate $250
// Pay $20
