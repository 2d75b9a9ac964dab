import { executor, workflow } from "countersign";
import { z } from "zod";

const news = executor({ id: "news", input: z.string(), run: (text) => text });
const email = executor({ id: "email", input: z.string(), run: (text) => `Email: ${text}` });
const blog = executor({ id: "blog", input: z.string(), run: (text) => `Blog: ${text}` });

const flow = workflow({ name: "spread", start: news }).fanOut(news, [email, blog]).build();

for (const output of (await flow.run("We have moved.")).outputs) console.log(output);

// Output:
// Email: We have moved.
// Blog: We have moved.
