import { branches, executor, workflow } from "countersign";
import { z } from "zod";

const parcel = executor({ id: "parcel", input: z.number(), run: (kilos) => kilos });
const air = executor({ id: "air", input: z.number(), run: (kilos) => kilos * 9 });
const sea = executor({
  id: "sea",
  input: z.number(),
  run(): number {
    throw new Error("The port is closed.");
  },
});
const rail = executor({ id: "rail", input: z.number(), run: (kilos) => kilos * 4 });
const compare = executor({
  id: "compare",
  input: branches(z.number()),
  run(quotes, ctx) {
    for (const quote of quotes) {
      ctx.output(`${quote.source} ${quote.status}: ${quote.status === "done" ? quote.value : quote.error}`);
    }
  },
});

const flow = workflow({ name: "shipping", start: parcel })
  .fanOut(parcel, [air, sea])
  .edge(parcel, rail, { when: (kilos) => kilos > 100 })
  .fanIn([air, sea, rail], compare, { allow: ["failed", "timed-out", "skipped"] })
  .build();

for (const output of (await flow.run(5)).outputs) console.log(output);

// Output:
// air done: 45
// sea failed: The port is closed.
// rail skipped: No message took this branch.
