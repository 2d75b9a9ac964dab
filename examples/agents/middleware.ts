import { agent, type Middleware, tool } from "countersign";
import { scriptedModel } from "countersign/testing";
import { z } from "zod";

const logging: Middleware = {
  run(turn, next) {
    console.log(`turn of ${turn.agent}`);
    return next(turn);
  },
  model: (request, next) => next({ ...request, temperature: 0 }),
  async tool(call, next) {
    const result = await next();
    console.log(`${call.tool} gave ${result.content}`);
    return result;
  },
};

const add = tool({
  name: "add",
  description: "Adds two numbers.",
  input: z.object({ a: z.number(), b: z.number() }),
  needsApproval: false,
  run: ({ a, b }) => a + b,
});
const tutor = agent({ name: "tutor", instructions: "Do sums.", tools: [add], middleware: [logging] });

const model = scriptedModel([{ toolCalls: [{ name: "add", arguments: { a: 2, b: 3 } }] }, "Five."]);
await tutor.run("2 + 3?", { model });
console.log(`temperature ${model.requests[0]?.temperature}`);

// Output:
// turn of tutor
// add gave 5
// temperature 0
