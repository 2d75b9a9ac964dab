import { executor, humanReview, StepError, workflow } from "countersign";
import { testWorkflow } from "countersign/testing";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";

async function tested(flow, options?) {
  const t = await testWorkflow(flow, options);
  onTestFinished(() => t.close());
  return t;
}

function posting(afterPost = () => "posted") {
  const review = humanReview({ id: "review", subject: z.string(), show: (body) => ({ title: "Post", body }) });
  const post = executor({
    id: "post",
    input: review.approved,
    retry: { attempts: 2 },
    async run({ request }, ctx) {
      await ctx.publish({ channel: "news", body: request.subject });
      return afterPost();
    },
  });
  return workflow({ name: "posting", start: review }).edge(review.approved, post).build();
}

test("each post is recorded once, across restarts and retries", async () => {
  let attempts = 0;
  const t = await tested(posting(() => (++attempts === 1 ? JSON.parse("{") : "posted")));
  const runs = [await t.start("one"), await t.start("two")];
  for (const { requests } of runs.reverse()) {
    await t.restart();
    expect((await t.respond(requests[0].id, { decision: "approve" })).outputs).toEqual(["posted"]);
  }
  expect(t.published).toEqual([
    { channel: "news", body: "two" },
    { channel: "news", body: "one" },
  ]);
});

test("a restart can deploy new code, which later restarts keep", async () => {
  const t = await tested(posting());
  const { requests } = await t.start("text");
  await t.restart(posting(() => "new code"));
  await t.restart();
  expect((await t.respond(requests[0].id, { decision: "approve" })).outputs).toEqual(["new code"]);
});

test("an answer that does not count throws its reason", async () => {
  const t = await tested(posting(), { settings: { posting: { review: { approvers: ["ana", "ben"] } } } });
  const [{ id }] = (await t.start("text", { by: "ana" })).requests;
  await expect(t.respond(id, { decision: "approve", by: "ana" })).rejects.toMatchObject({ code: "self-approval" });
  await expect(t.respond(id, { decision: "approve" })).rejects.toMatchObject({ code: "not-entitled" });
  expect(t.published).toEqual([]);
});

test("advance lets a stalled run try again when its time has come, and not before", async () => {
  let calls = 0;
  const busy = executor({
    id: "busy",
    input: z.null(),
    run() {
      if (++calls === 1) throw new StepError("busy", "Later.", { transient: true, retryAfterMs: 3_600_000 });
      return calls;
    },
  });
  const t = await tested(workflow({ name: "busy", start: busy }).build());
  const { id } = await t.start(null);
  expect((await t.advance(id, 3_599_999)).status).toBe("stalled");
  expect((await t.advance(id, 1)).outputs).toEqual([2]);
  expect((await t.advance(id, "1d")).status).toBe("completed");
});

test("advance lets a review expire", async () => {
  const t = await tested(posting(), { settings: { posting: { review: { expireAfter: "7d" } } } });
  const { id } = await t.start("text");
  expect((await t.advance(id, "6d")).status).toBe("waiting");
  expect((await t.advance(id, "1d")).status).toBe("expired");
});
