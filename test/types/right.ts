import {
  type Branch,
  branches,
  concurrent,
  executor,
  groupChat,
  OrchestrationResult,
  question,
  type RequestResponse,
  workflow,
} from "countersign";
import { testWorkflow } from "countersign/testing";
import { expectTypeOf } from "vitest";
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
  sum,
  text,
  write,
  writer,
} from "./nodes.js";

type Draft = { text: string };

// Ports are sources and schemas.
graph.edge(write, review).edge(review.approved, publish);
const closing = executor({
  id: "closing",
  input: z.union([review.revised, review.rejected]),
  run(response) {
    expectTypeOf(response).toEqualTypeOf<RequestResponse<Draft, "revise"> | RequestResponse<Draft, "reject">>();
  },
});
graph.edge(review.revised, closing).edge(review.rejected, closing);

// A union takes each of its members.
const either = executor({ id: "either", input: z.union([z.string(), z.number()]), run: String });
graph.edge(text, either).edge(double, either);

// What is sent and what is returned both travel.
const sender = executor({ id: "sender", input: z.string(), sends: z.number(), run: (_, ctx) => ctx.send(1) });
const mixed = executor({ id: "mixed", input: z.string(), sends: z.number(), run: (given) => given });
graph.edge(sender, double).edge(mixed, either);

// An executor that may return nothing still sends when it returns something.
const sometimes = executor({ id: "sometimes", input: z.string(), run: (given) => (given ? 1 : undefined) });
graph.edge(sometimes, double);

// A source sends what the target's schema takes, and the target gets what that makes of it.
const parsing = executor({
  id: "parsing",
  input: z.string().transform(Number),
  run: (given) => expectTypeOf(given).toEqualTypeOf<number>(),
});
graph.edge(text, parsing);

// Conditions know their message, and type guards narrow it.
graph.edge(length, double, { when: (given) => expectTypeOf(given).toEqualTypeOf<number>() });
graph.edge(pet, cat, { when: (given) => given.kind === "cat" });
graph
  .switch(pet)
  .case((given) => given.kind === "cat", cat)
  .default(dog);

graph.chain(text, length, double).chain(text, write, review).chain(review.approved, publish, review);
graph.fanOut(text, [length, write, either], { select: (given) => (given.length > 1 ? [length, write] : []) });

graph.fanIn([length, double, counting], sum);
executor({
  id: "joined",
  input: branches(z.number()),
  run: (all) => expectTypeOf(all).toEqualTypeOf<Branch<number>[]>(),
});

// Workflows, agents and orchestrations are nodes.
graph.chain(text, counting, double).chain(text, writer, drafter, review);
const team = groupChat({ name: "team", participants: [writer, drafter] });
graph.chain(text, team, executor({ id: "result", input: OrchestrationResult, run: ({ ended }) => ended }));
concurrent({
  name: "panel",
  participants: [drafter],
  aggregate: (answers) => String(expectTypeOf(answers).toEqualTypeOf<Branch<Draft>[]>()),
});

executor({
  id: "asking",
  input: z.string(),
  async run(given, ctx) {
    const age = question({ name: "age", answer: z.number() });
    expectTypeOf((await ctx.ask(age, given)).value).toEqualTypeOf<number>();
    expectTypeOf((await ctx.ask(writer, given)).value).toEqualTypeOf<string>();
    expectTypeOf((await ctx.ask(drafter, given)).value).toEqualTypeOf<Draft>();
    expectTypeOf(await ctx.ask(counting, given)).toEqualTypeOf<number[]>();
    expectTypeOf(await ctx.once("effect", async () => 1)).toEqualTypeOf<number>();
  },
});

// Inputs and outputs are typed.
expectTypeOf(workflow({ name: "doubling", start: double }).build().run)
  .parameter(0)
  .toEqualTypeOf<number>();
expectTypeOf((await counting.run("abc")).outputs).toEqualTypeOf<number[]>();
expectTypeOf((await team.run("abc")).outputs).toEqualTypeOf<OrchestrationResult[]>();
expectTypeOf((await (await testWorkflow(counting)).start("abc")).outputs).toEqualTypeOf<number[]>();
