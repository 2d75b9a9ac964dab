import { executor, question, workflow } from "countersign";
import { z } from "zod";

let lastTicket = 100;

const whichOrder = question({ name: "which-order", answer: z.object({ order: z.string(), urgent: z.boolean() }) });

const file = executor({
  id: "file",
  input: z.string(),
  async run(complaint, ctx) {
    // This step runs twice: up to the question, and again from the top once it has the answer.
    const ticket = await ctx.remember("ticket", () => ++lastTicket);
    const { value, by } = await ctx.ask(whichOrder, `Ticket ${ticket}: which order is this about?`);
    return `Ticket ${ticket} from ${by}: ${value.order} ${complaint}`;
  },
});

const waiting = await workflow({ name: "complaint", start: file }).build().run("arrived broken", { by: "ana" });
const [{ id, view }] = waiting.requests;
console.log(view.title);
const { outputs } = await waiting.respond(id, { decision: "answer", value: { order: "A-1", urgent: true }, by: "ana" });
console.log(outputs[0]);

// Output:
// Ticket 101: which order is this about?
// Ticket 101 from ana: A-1 arrived broken
