import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { executor, humanReview, openRuntime, workflow } from "countersign";
import { z } from "zod";

const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "Notice", body }) });
const post = executor({ id: "post", input: review.approved, run: ({ request }) => `Posted: ${request.subject}` });
const notice = workflow({ name: "notice", start: review }).edge(review.approved, post).build();

const folder = mkdtempSync(join(tmpdir(), "notices-"));
const database = join(folder, "runs.db");

const before = await openRuntime({ database, workflows: [notice] });
await before.start("notice", "Closed on Friday.", { by: "ana" });
await before.close();

const runtime = await openRuntime({ database, workflows: [notice] });
const [{ id }] = await runtime.listRuns({ status: "waiting" });
const { requests } = await runtime.getRun(id);
for (const by of ["ana", "ben"]) {
  const result = await runtime.respond(requests[0].id, { decision: "approve", by });
  console.log(`${by}: ${result.accepted ? "accepted" : result.reason}`);
}
console.log((await runtime.settled(id)).outputs[0]);
await runtime.close();

rmSync(folder, { recursive: true });

// Output:
// ana: self-approval
// ben: accepted
// Posted: Closed on Friday.
