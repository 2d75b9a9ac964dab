import { agent, branches, executor, humanReview, workflow } from "countersign";
import { z } from "zod";

const Draft = z.object({ text: z.string() });
const Cat = z.object({ kind: z.literal("cat"), lives: z.number() });
const Dog = z.object({ kind: z.literal("dog"), tricks: z.number() });

export const text = executor({ id: "text", input: z.string(), run: (given) => given });
export const length = executor({ id: "length", input: z.string(), run: async (given) => given.length });
export const double = executor({ id: "double", input: z.number(), run: (given) => given * 2 });
export const write = executor({ id: "write", input: z.string(), run: (topic) => ({ text: topic }) });
export const silent = executor({ id: "silent", input: z.string(), run: (given, ctx) => ctx.output(given) });
export const sum = executor({ id: "sum", input: branches(z.number()), run: (all) => all.length });

export const pet = executor({ id: "pet", input: z.union([Cat, Dog]), run: (given) => given });
export const cat = executor({ id: "cat", input: Cat, run: ({ lives }) => lives });
export const dog = executor({ id: "dog", input: Dog, run: ({ tricks }) => tricks });

export const review = humanReview({ id: "review", subject: Draft, show: (d) => ({ title: "Draft", body: d.text }) });
export const publish = executor({ id: "publish", input: review.approved, run: ({ request }) => request.subject });

export const writer = agent({ name: "writer", instructions: "Write." });
export const drafter = agent({ name: "drafter", instructions: "Write.", output: Draft });
export const counting = workflow({ name: "counting", start: length, output: z.number() }).build();

export const graph = workflow({ name: "graph", start: text });
