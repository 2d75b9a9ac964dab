import { executor, workflow } from "countersign";
import { z } from "zod";

const order = executor({
  id: "order",
  input: z.object({ customer: z.string(), prices: z.array(z.number()) }),
  run({ customer, prices }, ctx) {
    ctx.state.set("customer", customer);
    return prices;
  },
});
const add = executor({
  id: "add",
  input: z.array(z.number()),
  run([price = 0, ...rest], ctx) {
    const total = (ctx.state.own.get<number>("total") ?? 0) + price;
    ctx.state.own.set("total", total);
    if (rest.length === 0) ctx.output(`${ctx.state.get<string>("customer")} owes $${total}`);
    return rest;
  },
});

const flow = workflow({ name: "bill", start: order })
  .edge(order, add)
  .edge(add, add, { when: (rest) => rest.length > 0 })
  .build();

console.log((await flow.run({ customer: "Sample Ltd", prices: [5, 10, 20] })).outputs[0]);

// Output:
// Sample Ltd owes $35
