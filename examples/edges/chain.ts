import { executor, workflow } from "countersign";
import { z } from "zod";

const lower = executor({ id: "lower", input: z.string(), run: (title) => title.toLowerCase() });
const split = executor({ id: "split", input: z.string(), run: (title) => title.split(" ") });
const join = executor({ id: "join", input: z.array(z.string()), run: (words) => words.join("-") });

const flow = workflow({ name: "slug", start: lower }).chain(lower, split, join).build();

console.log((await flow.run("Our Spring Launch")).outputs[0]);

// Output:
// our-spring-launch
