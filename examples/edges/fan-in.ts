import { branches, executor, workflow } from "countersign";
import { z } from "zod";

const parcel = executor({ id: "parcel", input: z.number(), run: (kilos) => kilos });
const air = executor({ id: "air", input: z.number(), run: (kilos) => kilos * 9 });
const sea = executor({ id: "sea", input: z.number(), run: (kilos) => kilos * 2 + 10 });
const compare = executor({
  id: "compare",
  input: branches(z.number()),
  run: (quotes) => quotes.map((quote) => `${quote.source}: ${quote.status === "done" ? quote.value : "none"}`),
});

const flow = workflow({ name: "shipping", start: parcel })
  .fanOut(parcel, [air, sea])
  .fanIn([air, sea], compare)
  .build();

console.log(String((await flow.run(5)).outputs[0]));

// Output:
// air: 45,sea: 20
