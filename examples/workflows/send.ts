import { executor, workflow } from "countersign";
import { z } from "zod";

const sort = executor({
  id: "sort",
  input: z.array(z.number()),
  sends: z.number(),
  run(amounts, ctx) {
    for (const amount of amounts) ctx.send(amount, { to: amount < 0 ? "debit" : "credit" });
  },
});
const credit = executor({ id: "credit", input: z.number(), run: (amount) => `Credit ${amount}` });
const debit = executor({ id: "debit", input: z.number(), run: (amount) => `Debit ${-amount}` });

const flow = workflow({ name: "ledger", start: sort, output: z.string() }).fanOut(sort, [credit, debit]).build();

console.log((await flow.run([5, -2, 7])).outputs.join(", "));

// Output:
// Credit 5, Debit 2, Credit 7
