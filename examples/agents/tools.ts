import { agent, tool } from "countersign";
import { scriptedModel } from "countersign/testing";
import { z } from "zod";

const findOrder = tool({
  name: "find_order",
  description: "Looks up an order by its id.",
  input: z.object({ id: z.string() }),
  needsApproval: false,
  run: ({ id }) => ({ id, status: "shipped" }),
});
const support = agent({ name: "support", instructions: "Answer questions about orders.", tools: [findOrder] });

const model = scriptedModel([{ toolCalls: [{ name: "find_order", arguments: { id: "A-1" } }] }, "A-1 has shipped."]);
const { session } = await support.run("Where is A-1?", { model });
for (const { role, content } of session) if (content) console.log(`${role}: ${content}`);

// Output:
// user: Where is A-1?
// tool: {"id":"A-1","status":"shipped"}
// assistant: A-1 has shipped.
