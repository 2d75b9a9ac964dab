import { agent, executor, humanReview, workflow } from "countersign";
import { z } from "zod";

const Draft = z.object({ topic: z.string(), text: z.string(), channel: z.string().optional() });

const writer = agent({ name: "writer", instructions: "Write a short announcement." });

// The first step's input is what people type after /announce, and the form they get if they type nothing.
const write = executor({
  id: "write",
  input: z.object({ topic: z.string().describe("What is to be announced?") }),
  run: async ({ topic }, ctx) => ({ topic, text: (await ctx.ask(writer, topic)).text, channel: ctx.run.destination }),
});

// The run waits here, across restarts, until someone decides.
const review = humanReview({
  id: "review",
  subject: Draft,
  show: ({ topic, text, channel }) => ({ title: topic, body: text, destination: channel }),
});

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
  async run({ request: { subject } }, ctx) {
    if (subject.channel) await ctx.publish({ channel: subject.channel, body: subject.text });
    ctx.output(subject.text);
  },
});

export default workflow({ name: "announce", description: "Write an announcement and have it approved", start: write })
  .edge(write, review)
  .edge(review.revised, rewrite)
  .edge(rewrite, review)
  .edge(review.approved, publish)
  .build();
