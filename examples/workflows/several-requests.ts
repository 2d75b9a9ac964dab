import { branches, executor, humanReview, workflow } from "countersign";
import { z } from "zod";

const offer = executor({ id: "offer", input: z.string(), run: (text) => text });
const legal = humanReview({ id: "legal", subject: z.string(), show: (body) => ({ title: "Legal check", body }) });
const brand = humanReview({ id: "brand", subject: z.string(), show: (body) => ({ title: "Brand check", body }) });
const release = executor({
  id: "release",
  input: branches(legal.approved),
  run: (approvals) =>
    approvals.map((each) => each.status === "done" && `${each.source} by ${each.value.by}`).join(", "),
});

const flow = workflow({ name: "offer", start: offer })
  .fanOut(offer, [legal, brand])
  .fanIn([legal.approved, brand.approved], release)
  .build();

let run = await flow.run("Two for one, all week.");
const [first, second] = run.requests;
run = await run.respond(second.id, { decision: "approve", by: "chloe" });
console.log(`${run.status} for: ${run.requests[0].view.title}`);
run = await run.respond(first.id, { decision: "approve", by: "ben" });
console.log(run.outputs[0]);

// Output:
// waiting for: Legal check
// legal.approved by ben, brand.approved by chloe
