import { executor, workflow } from "countersign";
import { z } from "zod";

const expense = executor({ id: "expense", input: z.number(), run: (dollars) => dollars });
const book = executor({ id: "book", input: z.number(), run: (dollars) => `Booked $${dollars}` });
const flag = executor({ id: "flag", input: z.number(), run: () => "Flagged for audit" });

const flow = workflow({ name: "expenses", start: expense })
  .edge(expense, book)
  .edge(expense, flag, { when: (dollars) => dollars > 500, label: "large" })
  .build();

for (const dollars of [40, 900]) console.log((await flow.run(dollars)).outputs.join(". "));

// Output:
// Booked $40
// Booked $900. Flagged for audit
