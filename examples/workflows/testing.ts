import { agent, executor, humanReview, workflow } from "countersign";
import { scriptedModel, testWorkflow } from "countersign/testing";
import { z } from "zod";

const writer = agent({ name: "writer", instructions: "Write a short announcement." });
const review = humanReview({
  id: "review",
  subject: z.string(),
  show: (body) => ({ title: "Announcement", body, destination: "C0NEWS" }),
});
const publish = executor({
  id: "publish",
  input: review.approved,
  run: ({ request }, ctx) => ctx.publish({ channel: "C0NEWS", body: request.subject }),
});
const flow = workflow({ name: "announce", start: writer }).edge(writer, review).edge(review.approved, publish).build();

const model = scriptedModel(["We launch on Monday."]);
const app = await testWorkflow(flow, { model });
const { id, requests } = await app.start("our launch");
await app.advance(id, "30d");
await app.restart();
await app.respond(requests[0].id, { decision: "approve" });
console.log(JSON.stringify(app.published), `after ${model.requests.length} model call`);
await app.close();

// Output:
// [{"channel":"C0NEWS","body":"We launch on Monday."}] after 1 model call
