import { agent, executor, groupChat, humanReview, OrchestrationResult, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";

const writer = agent({ name: "writer", instructions: "Write a tagline." });
const critic = agent({ name: "critic", instructions: "Find fault with it." });
const team = groupChat({ name: "team", participants: [writer, critic], maxTurns: 3 });

const review = humanReview({
  id: "review",
  subject: OrchestrationResult,
  show: ({ text, ended }) => ({ title: "Tagline", body: text, fields: [{ label: "The chat ended", value: ended }] }),
});
const use = executor({ id: "use", input: review.approved, run: ({ request }) => request.subject.text });
const flow = workflow({ name: "tagline", start: team }).edge(team, review).edge(review.approved, use).build();

const model = scriptedModel(["Approvals, simplified.", "Too bland.", "Sign here."]);
const waiting = await flow.run("An approvals app", { model });
const [{ id, view }] = waiting.requests;
console.log(`${view.body} (${view.fields?.[0].value})`);
console.log((await waiting.respond(id, { decision: "approve" })).status);

// Output:
// Sign here. (max-turns)
// completed
