import { branches, executor, workflow } from "countersign";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { reviewOf, step, testRuntime } from "../support/runtime.js";

const [legal, brand] = [reviewOf("legal"), reviewOf("brand")];
const send = step("send", (text) => text);
const rewrite = step("rewrite", ({ feedback }) => feedback);
const join = executor({
  id: "join",
  input: branches(z.any()),
  run: (all) => all.map(({ value }) => value.request?.subject ?? value),
});
const both = (start = send) =>
  workflow({ name: "both", start })
    .fanOut(send, [legal, brand])
    .edge(legal.revised, rewrite)
    .fanIn([legal.approved, brand.approved], join);

/** Each answer is "REVIEW SUBJECT DECISION [FEEDBACK]", with a restart before it. */
async function play(builder, answers, input = "v1") {
  const t = await testRuntime([builder.build()]);
  let run = await t.start(input);
  for (const answer of answers) {
    const [title, subject, decision, feedback] = answer.split(" ");
    await t.restart();
    const request = run.requests.find((each) => each.view.title === title && each.subject === subject);
    run = await t.answer(request, decision, { feedback });
  }
  return [run.status, ...run.outputs];
}

const afresh = () => both().edge(brand.revised, rewrite).edge(rewrite, send);

test.each([
  ["before", ["brand v1 approve", "legal v1 revise v2", "legal v2 approve"]],
  ["after", ["legal v1 revise v2", "legal v2 approve", "brand v1 approve"]],
])("an approval of the old text, given %s the revision, does not fill the join", async (_, answers) => {
  expect(await play(afresh(), answers)).toEqual(["waiting"]);
  expect(await play(afresh(), [...answers, "brand v2 reject"])).toEqual(["rejected"]);
  expect(await play(afresh(), [...answers, "brand v2 approve"])).toEqual(["completed", ["v2", "v2"]]);
});

test("of two revisions of one text, the later one counts", async () => {
  const revisions = ["legal v1 revise a", "brand v1 revise b"];
  const approvals = ["legal a approve", "brand b approve", "brand a approve", "legal b approve"];
  expect(await play(afresh(), [...revisions, ...approvals])).toEqual(["completed", ["b", "b"]]);
});

test("a step beside the review is joined as of the same round", async () => {
  const print = step("print", (text) => `pdf of ${text}`);
  const flow = workflow({ name: "print", start: send })
    .fanOut(send, [legal, print])
    .edge(legal.revised, rewrite)
    .edge(rewrite, send)
    .fanIn([legal.approved, print], join);
  expect(await play(flow, ["legal v1 revise v2", "legal v2 approve"])).toEqual(["completed", ["v2", "pdf of v2"]]);
});

test("a revision within one branch leaves the other as it is", async () => {
  const answers = ["brand v1 approve", "legal v1 revise v2", "legal v2 approve"];
  expect(await play(both().edge(rewrite, legal), answers)).toEqual(["completed", ["v2", "v1"]]);
});

const log = step("log", () => {});

test("a fork within a branch does not outdate the other branch of the new round", async () => {
  const tidy = step("tidy", (text) => text);
  const flow = workflow({ name: "nested", start: send })
    .fanOut(send, [tidy, brand])
    .fanOut(tidy, [legal, log])
    .edge(legal.revised, rewrite)
    .edge(rewrite, send)
    .fanIn([legal.approved, brand.approved], join);
  const answers = ["brand v1 approve", "legal v1 revise v2", "brand v2 approve", "legal v2 approve"];
  expect(await play(flow, answers)).toEqual(["completed", ["v2", "v2"]]);
});

test("a join within a branch starts afresh too", async () => {
  const [tidy, print] = [step("tidy", (text) => text), step("print", (text) => `pdf of ${text}`)];
  const bind = step("bind", ([, { value }]) => value);
  const flow = workflow({ name: "nested", start: send })
    .fanOut(send, [tidy, brand])
    .fanOut(tidy, [legal, print])
    .fanIn([legal.approved, print], bind)
    .edge(legal.revised, rewrite)
    .edge(rewrite, send)
    .fanIn([bind, brand.approved], join);
  const answers = ["brand v1 approve", "legal v1 revise v2", "legal v2 approve", "brand v2 approve"];
  expect(await play(flow, answers)).toEqual(["completed", ["pdf of v2", "v2"]]);
});

test("a branch that the revision is not sent down again keeps its approval", async () => {
  const write = step("write", (text) => text);
  const flow = workflow({ name: "routed", start: write })
    .fanOut(write, [send, log])
    .fanOut(send, [legal, brand], { select: (text) => (text === "v1" ? [legal, brand] : [legal]) })
    .edge(legal.revised, rewrite)
    .edge(rewrite, write)
    .fanIn([legal.approved, brand.approved], join);
  const answers = ["brand v1 approve", "legal v1 revise v2", "legal v2 approve"];
  expect(await play(flow, answers)).toEqual(["completed", ["v2", "v1"]]);
});

test("a revision that is split into items is not joined with an approval of the whole", async () => {
  const split = step("split", ({ feedback }, ctx) => {
    for (const text of feedback) ctx.send(text);
  });
  const answers = ["brand v1 approve", "legal v1 revise xy", "legal x approve"];
  const flow = workflow({ name: "split", start: send })
    .fanOut(send, [legal, brand])
    .edge(legal.revised, split)
    .edge(split, send)
    .fanIn([legal.approved, brand.approved], join);
  expect(await play(flow, answers)).toEqual(["waiting"]);
});

test("a loop that sends one message after another loses none", async () => {
  const next = step("next", (texts, ctx) => {
    ctx.send(texts[0], { to: "send" });
    if (texts.length > 1) ctx.send(texts.slice(1), { to: "next" });
  });
  const flow = both(next).edge(next, send).edge(next, next).edge(rewrite, legal);
  const answers = ["brand a approve", "brand b approve", "legal a revise c", "legal c approve", "legal b approve"];
  expect(await play(flow, answers, ["a", "b"])).toEqual(["completed", ["c", "a"], ["b", "b"]]);
});

test("a revision of one item leaves the others as they are", async () => {
  const split = step("split", (texts, ctx) => {
    for (const text of texts) ctx.send(text);
  });
  const flow = both(split).edge(split, send).edge(rewrite, send);
  const first = ["brand a approve", "brand b approve", "legal a revise c", "legal c approve"];
  expect(await play(flow, [...first, "legal b approve", "brand c approve"], ["a", "b"])).toEqual([
    "completed",
    ["b", "b"],
    ["c", "c"],
  ]);
});

test("in whatever order people revise and approve, the join runs once, on the newest text", async () => {
  const flow = afresh().build();
  const answers = fc.array(fc.tuple(fc.nat(), fc.boolean()), { maxLength: 8 });
  const property = fc.asyncProperty(answers, async (picks) => {
    let [run, newest] = [await flow.run("v0"), 0];
    while (run.requests.length > 0) {
      const [pick = 0, wantsChange] = picks.pop() ?? [];
      const revises = wantsChange && run.outputs.length === 0;
      const response = revises ? { decision: "revise", feedback: `v${++newest}` } : { decision: "approve" };
      run = await run.respond(run.requests[pick % run.requests.length].id, response);
    }
    expect([run.status, run.outputs]).toEqual(["completed", [[`v${newest}`, `v${newest}`]]]);
  });
  await fc.assert(property, { seed: 11, numRuns: 30 });
});
