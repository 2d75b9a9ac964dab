import { executor, humanReview, workflow } from "countersign";
import { z } from "zod";
import { draftText } from "../work.js";

const review = humanReview({
  id: "review",
  subject: z.object({ cycle: z.number(), text: z.string() }),
  show: ({ cycle, text }) => ({ title: `topic ${cycle}`, body: text }),
});
const write = executor({ id: "write", input: z.number(), run: (cycle) => ({ cycle, text: draftText(cycle) }) });
const rewrite = executor({
  id: "rewrite",
  input: review.revised,
  run: ({ request: { subject }, feedback }) => ({ ...subject, text: draftText(subject.cycle, feedback) }),
});
const publish = executor({
  id: "publish",
  input: review.approved,
  run: ({ request }, ctx) => ctx.output(request.subject),
});

export default workflow({ name: "announce", start: write })
  .edge(write, review)
  .edge(review.revised, rewrite)
  .edge(rewrite, review)
  .edge(review.approved, publish)
  .build();
