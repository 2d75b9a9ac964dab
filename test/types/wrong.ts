// Each "error" comment gives words that the compiler must say about the line below it.
import { executor, handoff } from "countersign";
import { z } from "zod";
import {
  cat,
  counting,
  dog,
  double,
  drafter,
  graph,
  length,
  pet,
  publish,
  review,
  silent,
  sum,
  text,
  write,
  writer,
} from "./nodes.js";

// error: Type 'string' is not assignable to type 'number'
graph.edge(text, double);

// error: Type '"reject"' is not assignable to type '"approve"'
graph.edge(review.rejected, publish);

// error: is missing the following properties from type 'RequestResponse<{ text: string; }, "approve">'
graph.edge(write, publish);

// error: An edge starts at one of a review's ports
graph.edge(review, publish);

// error: This executor returns nothing and has no `sends`, so no edge can start at it
graph.edge(silent, text);

// error: Property 'lives' is missing in type '{ kind: "dog"; tricks: number; }'
graph.edge(pet, cat);

// error: Property 'tricks' is missing in type '{ kind: "cat"; lives: number; }'
graph.edge(pet, dog, { when: (given) => given.kind === "cat" });

// error: Type 'Promise<boolean>' is not assignable to type 'boolean'
graph.edge(text, length, { when: async () => true });

// error: Type 'Executor<string, number>' is not assignable to type 'Source<string>'
graph.chain(text, length, write);

// error: This executor returns nothing and has no `sends`, so no edge can start at it
graph.chain(text, silent, length);

// error: Type 'Executor<number, number>' is not assignable to type 'Target<string>'
graph.fanOut(text, [length, double]);

// error: Type 'Executor<string, string>' is not assignable to type 'Source<number>'
graph.fanIn([length, text], sum);

// error: Type 'Branch<unknown>[]' is not assignable to type 'number'
graph.fanIn([length], double);

// error: Property 'tricks' is missing in type '{ kind: "cat"; lives: number; }'
graph.switch(pet).default(dog);

// error: Type 'string' is not assignable to type 'number'
graph.switch(text).case((given) => given === "", double);

// error: Property 'build' does not exist on type 'Switch<
graph.switch(text).build();

// error: Type 'number' is not assignable to type 'string'
graph.edge(counting, text);

// error: Type 'string' is not assignable to type '{ text: string; }'
graph.edge(writer, review);

// error: Type 'number' is not assignable to type 'Prompt'
graph.edge(double, writer);

// error: Argument of type 'number' is not assignable to parameter of type 'string'
counting.run(1);

// error: Argument of type 'string' is not assignable to parameter of type 'never'
executor({ id: "a", input: z.string(), run: (given, ctx) => ctx.send(given) });

// error: Argument of type 'string' is not assignable to parameter of type 'number'
executor({ id: "b", input: z.string(), sends: z.number(), run: (given, ctx) => ctx.send(given) });

// error: Type '{ text: string; }' is not assignable to type 'string'
handoff({ name: "desk", participants: [drafter] });
