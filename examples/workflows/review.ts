import { agent, executor, humanReview, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { z } from "zod";

const Draft = z.object({ topic: z.string(), text: z.string() });
const writer = agent({ name: "writer", instructions: "Write a short announcement." });

const write = executor({
  id: "write",
  input: z.string(),
  run: async (topic, ctx) => ({ topic, text: (await ctx.ask(writer, topic)).text }),
});
const review = humanReview({ id: "review", subject: Draft, show: (d) => ({ title: d.topic, body: d.text }) });
const rewrite = executor({
  id: "rewrite",
  input: review.revised,
  run: async ({ request: { subject }, feedback }, ctx) => ({
    ...subject,
    text: (await ctx.ask(writer, `${subject.text}\n\nChange: ${feedback}`)).text,
  }),
});
const publish = executor({
  id: "publish",
  input: review.approved,
  run: ({ request }, ctx) => ctx.output(request.subject),
});

const announce = workflow({ name: "announce", start: write, output: Draft })
  .edge(write, review)
  .edge(review.revised, rewrite)
  .edge(rewrite, review)
  .edge(review.approved, publish)
  .build();

const model = scriptedModel(["We launch soon.", "We launch on Monday."]);
let run = await announce.run("our launch", { model });
run = await run.respond(run.requests[0].id, { decision: "revise", feedback: "Name the day" });
console.log(`Version ${run.requests[0].version}: ${run.requests[0].view.body}`);
run = await run.respond(run.requests[0].id, { decision: "approve" });
console.log(`${run.status}: ${run.outputs[0].text}`);

// Output:
// Version 2: We launch on Monday.
// completed: We launch on Monday.
