import { agent, executor, humanReview, workflow } from "countersign";
import { z } from "zod";

// Writer → review → publisher, with one model call a version, so that tests of the Slack app can script and count them.

const Brief = z.object({
  topic: z.string().trim().min(1).max(20_000).describe("What should the text be about?"),
  style: z.string().max(300).optional().describe("For example: formal, playful, two sentences"),
  audience: z.string().max(300).optional().describe("For example: customers, the sales team"),
});

const Draft = Brief.extend({
  text: z.string(),
  /** All feedback so far, so that one revision does not undo another. */
  feedback: z.array(z.string()),
  /** Part of what is approved: changing the configuration later does not move an approved text. */
  channel: z.string().optional(),
});

const writer = agent({
  name: "writer",
  instructions: [
    "You write texts that a company will publish once a person has approved them.",
    "Answer with the text alone, in Markdown, with no preamble and no closing remark.",
    "Do not invent facts, figures, quotations or links.",
  ].join("\n"),
});

function describe({ topic, style, audience }: z.output<typeof Brief>): string {
  return [`Topic: ${topic}`, style && `Style: ${style}`, audience && `Audience: ${audience}`]
    .filter(Boolean)
    .join("\n");
}

const write = executor({
  id: "write",
  input: Brief,
  run: async (brief, ctx) => ({
    ...brief,
    text: (await ctx.ask(writer, describe(brief))).text,
    feedback: [] as string[],
    channel: ctx.run.destination,
  }),
});

const EDITED = "A reviewer has edited the draft by hand. Keep their wording, even where earlier feedback differs.";

const review = humanReview({
  id: "review",
  subject: Draft,
  show: ({ topic, text, style, audience, channel }) => ({
    title: topic,
    body: text,
    fields: Object.entries({ Style: style, Audience: audience }).flatMap(([label, value]) =>
      value ? [{ label, value }] : [],
    ),
    destination: channel,
  }),
  edit: {
    text: (draft) => draft.text,
    apply: (draft, text) => ({
      ...draft,
      text,
      feedback: [...draft.feedback.filter((point) => point !== EDITED), EDITED],
    }),
  },
});

const rewrite = executor({
  id: "rewrite",
  input: review.revised,
  async run({ request: { subject: draft }, feedback: latest }, ctx) {
    const feedback = [...draft.feedback, latest];
    const request = "Revise the draft. Honour all of this feedback; where points conflict, the later one wins.";
    const { text } = await ctx.ask(writer, [
      { role: "user", content: describe(draft) },
      { role: "assistant", content: draft.text },
      { role: "user", content: [request, ...feedback.map((point) => `- ${point}`)].join("\n") },
    ]);
    return { ...draft, text, feedback };
  },
});

const publish = executor({
  id: "publish",
  input: review.approved,
  async run({ request: { subject: draft } }, ctx) {
    if (draft.channel) await ctx.publish({ channel: draft.channel, body: draft.text });
    ctx.output({ topic: draft.topic, text: draft.text });
  },
});

export default workflow({ name: "draft", description: "Have a text written, reviewed and published", start: write })
  .edge(write, review)
  .edge(review.revised, rewrite)
  .edge(rewrite, review)
  .edge(review.approved, publish)
  .build();
