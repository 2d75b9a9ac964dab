import { executor, workflow } from "countersign";
import { z } from "zod";

const split = executor({ id: "split", input: z.string(), run: (text) => text.split(" ") });
const count = executor({ id: "count", input: z.array(z.string()), run: (words) => `${words.length} words` });

const flow = workflow({ name: "word-count", start: split }).edge(split, count).build();

console.log((await flow.run("sign on the line")).outputs[0]);

// Output:
// 4 words
