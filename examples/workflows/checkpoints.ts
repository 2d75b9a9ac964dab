import { executor, humanReview, openRuntime, workflow } from "countersign";
import { z } from "zod";

const write = executor({ id: "write", input: z.string(), run: (topic) => `News of ${topic}` });
const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "News", body }) });
const post = executor({ id: "post", input: review.approved, run: ({ request }) => request.subject });
const flow = workflow({ name: "news", start: write }).edge(write, review).edge(review.approved, post).build();

const runtime = await openRuntime({ database: ":memory:", workflows: [flow] });
const { id } = await runtime.start("news", "our launch", { by: "ana" });
await runtime.respond((await runtime.settled(id)).requests[0].id, { decision: "approve", by: "ben" });
await runtime.settled(id);

for (const { step, ready, waiting } of await runtime.checkpoints(id)) {
  console.log(`${step}: ready [${ready}], waiting [${waiting}]`);
}

// Checkpoint 2 lies after the approval, which the new run does not inherit.
const resumed = await runtime.resume(id, { from: 2, by: "admin" });
const { status, requests } = await runtime.settled(resumed.id);
console.log(`${status}: ${requests[0].subject}`);
await runtime.close();

// Output:
// 0: ready [write#1], waiting []
// 1: ready [], waiting [review#1]
// 2: ready [post#1], waiting []
// 3: ready [], waiting []
// waiting: News of our launch
