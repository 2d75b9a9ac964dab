import { scriptedModel } from "countersign/testing";
import { expect, test } from "vitest";
import announce from "./announce.js";

test("the revised text is the one that comes out", async () => {
  const model = scriptedModel(["We launch soon.", "We launch on Monday."]);

  const first = await announce.run({ topic: "our launch" }, { model });
  const second = await first.respond(first.requests[0].id, { decision: "revise", feedback: "Name the day" });
  expect(second.outputs).toEqual([]);
  expect(model.requests[1].messages.at(-1)?.content).toContain("Name the day");

  const end = await second.respond(second.requests[0].id, { decision: "approve" });
  expect(end.outputs).toEqual(["We launch on Monday."]);
});

test("nothing comes out of a rejected announcement", async () => {
  const run = await announce.run({ topic: "our launch" }, { model: scriptedModel(["We launch soon."]) });
  const end = await run.respond(run.requests[0].id, { decision: "reject" });
  expect(end).toMatchObject({ status: "rejected", outputs: [] });
});
