import { agent, humanReview, openRuntime, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { z } from "zod";

const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "Tagline", body }) });
const writer = agent({ name: "writer", instructions: "Write a tagline." });
const flow = workflow({ name: "tagline", start: writer }).edge(writer, review).build();
const runtime = await openRuntime({ database: ":memory:", workflows: [flow], model: scriptedModel(["Sign here."]) });

// Events are not replayed, so listen before the run starts.
const events = runtime.events();
await runtime.start("tagline", "An approvals app", { by: "ana" });
for await (const event of events) {
  console.log(event.type === "text" ? `text: ${event.text.trim()}` : event.type);
  if (event.type === "run.waiting") break;
}
await runtime.close();

// Output:
// run.started
// superstep.started
// executor.started
// text: Sign
// text: here.
// executor.ended
// superstep.ended
// request
// run.waiting
