import { scriptedModel, testWorkflow } from "countersign/testing";
import { expect, onTestFinished, test } from "vitest";
import incident from "./incident.js";

test("only the approved version is posted, even after a restart", async () => {
  const model = scriptedModel(["Checkout is slow.", "Checkout is slow. Next update at noon."]);
  const app = await testWorkflow(incident, { model, settings: { incident: { publish: { channel: "C0STATUS" } } } });
  onTestFinished(app.close);

  const first = await app.start({ notes: "checkout p99 at 9 s" });
  const second = await app.respond(first.requests[0].id, { decision: "revise", feedback: "Promise an update" });
  await app.restart();
  expect(app.published).toEqual([]);

  await app.respond(second.requests[0].id, { decision: "approve" });
  expect(app.published).toEqual([{ channel: "C0STATUS", body: "Checkout is slow. Next update at noon." }]);
});
