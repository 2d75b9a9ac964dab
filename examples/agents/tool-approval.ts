import { agent, tool, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { z } from "zod";

const refunds = new Map<string | undefined, string>();

const refund = tool({
  name: "refund",
  description: "Refunds part of an order.",
  input: z.object({ order: z.string(), dollars: z.number().positive() }),
  needsApproval: ({ dollars }) => dollars > 20,
  show: ({ order, dollars }) => ({ title: `Refund $${dollars} on ${order}` }),
  run({ order, dollars }, { key }) {
    refunds.set(key, `$${dollars} on ${order}`);
    return "Refunded.";
  },
  lookup: (key) => (refunds.has(key) ? "Refunded." : undefined),
});
const clerk = agent({ name: "clerk", instructions: "Settle refund requests.", tools: [refund] });

const model = scriptedModel([
  { toolCalls: [{ name: "refund", arguments: { order: "A-1", dollars: 40 } }] },
  "Your $40 is on its way.",
]);
const waiting = await workflow({ name: "refunds", start: clerk }).build().run("A-1 arrived broken.", { model });
for (const request of waiting.requests) {
  console.log(`${request.view.title}? Paid so far: ${refunds.size}`);
  const { outputs } = await waiting.respond(request.id, { decision: "approve" });
  console.log(`${outputs[0]} Paid: ${[...refunds.values()]}`);
}

// Output:
// Refund $40 on A-1? Paid so far: 0
// Your $40 is on its way. Paid: $40 on A-1
