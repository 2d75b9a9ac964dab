import { executor, humanReview, workflow } from "countersign";
import { z } from "zod";

const write = executor({ id: "write", input: z.string(), run: (topic) => `News of ${topic}` });
const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "News", body }) });
const post = executor({ id: "post", input: review.approved, run: ({ request }) => request.subject });
const flow = workflow({ name: "news", start: write }).edge(write, review).edge(review.approved, post).build();

console.log(flow.toMermaid());
console.log(flow.toDot());

// Output:
// flowchart TD
//   n0(["write"])
//   n1{{"review"}}
//   n2["post"]
//   n0 --> n1
//   n1 -->|"approved"| n2
// digraph "news" {
//   "write" [shape=oval];
//   "review" [shape=hexagon];
//   "post" [shape=box];
//   "write" -> "review";
//   "review" -> "post" [label="approved"];
// }
