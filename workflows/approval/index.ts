import { executor, humanReview, question, workflow } from "countersign";
import { z } from "zod";

/** Strict, since a `policy` that was passed over would leave the text to the default approvers. */
const Text = z.strictObject({ title: z.string().min(1), body: z.string(), final: z.boolean().optional() });

const Target = z.object({
  url: z.url({ protocol: /^https?$/ }),
  // Errors quote the name, so capitals keep a pasted secret from passing for one.
  secret: z.object({
    env: z.string().regex(/^[A-Z_][A-Z\d_]*$/, "give the variable's name, in capitals, and not its value"),
  }),
});

// It cannot be edited: the program acts on its own text, and would not know of the change.
const review = humanReview({
  id: "review",
  subject: Text,
  show: ({ title, body }) => ({ title, body }),
  revisable: ({ final }) => !final,
});

const nextVersion = question({ name: "next-version", answer: Text, askOf: "caller" });

const awaitVersion = executor({
  id: "next-version",
  input: review.revised,
  run: async ({ request }, ctx) => (await ctx.ask(nextVersion, `Version ${request.version + 1}`)).value,
});

export default workflow({
  name: "approval",
  description: "Asks people to approve a text that a program wrote",
  start: review,
  forPrograms: true,
  settings: z.object({ webhooks: z.record(z.string(), Target).optional() }),
})
  .edge(review.revised, awaitVersion)
  .edge(awaitVersion, review)
  .build();
