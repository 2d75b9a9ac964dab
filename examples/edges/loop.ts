import { executor, workflow } from "countersign";
import { z } from "zod";

const Savings = z.object({ dollars: z.number(), years: z.number() });

const grow = executor({
  id: "grow",
  input: Savings,
  run: ({ dollars, years }) => ({ dollars: dollars * 1.1, years: years + 1 }),
});
const report = executor({ id: "report", input: Savings, run: ({ years }) => `Doubled after ${years} years` });

const flow = workflow({ name: "savings", start: grow, limits: { supersteps: 50 } })
  .switch(grow)
  .case(({ dollars }) => dollars < 200, grow)
  .default(report)
  .build();

console.log((await flow.run({ dollars: 100, years: 0 })).outputs[0]);

// Output:
// Doubled after 8 years
