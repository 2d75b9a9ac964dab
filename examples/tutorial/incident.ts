import { agent, executor, humanReview, workflow } from "countersign";
import { z } from "zod";

const Report = z.object({
  notes: z.string().describe("What happened?"),
  severity: z.enum(["minor", "major"]).default("minor"),
});
const Update = Report.extend({ text: z.string(), channel: z.string().optional() });

const writer = agent({ name: "writer", instructions: "Turn incident notes into a calm status update. Add no facts." });

const write = executor({
  id: "write",
  input: Report,
  async run(report, ctx) {
    const { text } = await ctx.ask(writer, `A ${report.severity} incident: ${report.notes}`);
    return { ...report, text, channel: ctx.run.destination };
  },
});

const review = humanReview({
  id: "review",
  subject: Update,
  show: ({ severity, text, channel }) => ({
    title: "Status update",
    body: text,
    fields: [{ label: "Severity", value: severity }],
    destination: channel,
  }),
});

const rewrite = executor({
  id: "rewrite",
  input: review.revised,
  async run({ request: { subject }, feedback }, ctx) {
    const { text } = await ctx.ask(writer, `${subject.text}\n\nChange: ${feedback}`);
    return { ...subject, text };
  },
});

const publish = executor({
  id: "publish",
  input: review.approved,
  async run({ request: { subject } }, ctx) {
    if (subject.channel) await ctx.publish({ channel: subject.channel, body: subject.text });
    ctx.output(subject.text);
  },
});

export default workflow({ name: "incident", description: "Post a reviewed status update", start: write })
  .edge(write, review)
  .edge(review.revised, rewrite)
  .edge(rewrite, review)
  .edge(review.approved, publish)
  .build();

// Output:
