import { branches, executor, question, workflow } from "countersign";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { announcements, gate, reviewOf, step, testRuntime } from "../support/runtime.js";

const start = step("start", (value) => value);
const subjectOf = (id) => step(id, ({ request }) => request.subject);
const single = (run) => workflow({ name: "flow", start: step("work", run) }).build();

describe("several open requests", () => {
  const pair = () => {
    const [legal, brand] = [reviewOf("legal"), reviewOf("brand")];
    return workflow({ name: "pair", start })
      .fanOut(start, [legal, brand])
      .edge(
        legal.approved,
        step("a", () => "legal"),
      )
      .edge(
        brand.approved,
        step("b", () => "brand"),
      )
      .build();
  };

  test("are answered in any order, and the run waits for the last", async () => {
    const t = await testRuntime([pair()]);
    const { requests } = await t.start("text");
    expect(await t.answer(requests[1], "approve")).toMatchObject({ status: "waiting", requests: [requests[0]] });
    expect(await t.answer(requests[0], "approve")).toMatchObject({ status: "completed", outputs: ["brand", "legal"] });
  });

  test("a rejection withdraws the others", async () => {
    const t = await testRuntime([pair()]);
    const { requests } = await t.start("text");
    expect((await t.answer(requests[1], "reject")).status).toBe("rejected");
    await expect(t.answer(requests[0], "approve")).rejects.toThrow("already withdrawn");
  });

  test("a half-filled join survives a restart and fires once a round", async () => {
    const [review, quick, approved] = [reviewOf("review"), step("quick", (n) => n), subjectOf("approved")];
    const merge = executor({
      id: "merge",
      input: branches(z.number()),
      run: (list, ctx) => ctx.output(list.map(({ source, value }) => `${source} ${value}`)) ?? list[0].value + 1,
    });
    const flow = workflow({ name: "rounds", start })
      .fanOut(start, [quick, review])
      .edge(review.approved, approved)
      .fanIn([quick, approved], merge)
      .edge(merge, start, { when: (n) => n < 3 });
    const t = await testRuntime([flow.build()]);
    let run = await t.start(1);
    while (run.status === "waiting") {
      await t.restart();
      run = await t.answer(run.requests[0], "approve");
    }
    expect(run.outputs).toEqual([
      ["quick 1", "approved 1"],
      ["quick 2", "approved 2"],
    ]);
  });
});

describe("a sub-workflow", () => {
  test("with two reviews in a row opens each once across restarts, and runs no step twice", async () => {
    const ran = [];
    const [first, second] = [reviewOf("first"), reviewOf("second")];
    const traced = (id, pick) => step(id, (value) => ran.push(id) && pick(value));
    const [enter, between] = [
      traced("enter", (value) => value),
      traced("between", ({ request }) => `${request.subject}!`),
    ];
    const inner = workflow({ name: "inner", start: enter })
      .edge(enter, first)
      .edge(first.approved, between)
      .edge(between, second)
      .edge(second.approved, subjectOf("leave"))
      .build();
    const t = await testRuntime([
      workflow({ name: "outer", start })
        .chain(
          start,
          inner,
          step("after", (text) => `after ${text}`),
        )
        .build(),
    ]);

    let run = await t.start("text");
    await t.restart();
    run = await t.answer(run.requests[0], "approve");
    await t.restart();
    expect((await t.runtime.settled(run.id)).requests).toMatchObject([{ id: `${run.id}.2`, subject: "text!" }]);
    expect((await t.answer(run.requests[0], "approve")).outputs).toEqual(["after text!"]);
    expect(ran).toEqual(["enter", "between"]);
    expect(await t.sql("SELECT * FROM notes")).toEqual([]);
  });

  test("run twice at once keeps each one's versions, state and effects apart", async () => {
    const { flow: inner, published } = announcements();
    const split = step("split", (topics, ctx) => void topics.map((topic) => ctx.send(topic)));
    const t = await testRuntime([workflow({ name: "outer", start: split }).edge(split, inner).build()]);
    let run = await t.start(["a", "b"]);
    run = await t.answer(run.requests[1], "revise", { feedback: "more" });
    expect(run.requests.map(({ version }) => version)).toEqual([1, 2]);
    for (const request of run.requests.toReversed()) run = await t.answer(request, "approve");
    expect(published).toEqual(["b (take 2) / more (take 3)", "a (take 1)"]);
  });

  test("that is rejected ends the whole run; one that fails names the inner node and retries only that", async () => {
    let [calls, mended] = [0, false];
    const first = step("first", (value) => ++calls && value);
    const inner = workflow({ name: "inner", start: first })
      .chain(
        first,
        step("fragile", (value) => (mended ? value : JSON.parse("{"))),
        reviewOf("review"),
      )
      .build();
    const t = await testRuntime([workflow({ name: "outer", start: inner }).edge(inner, start).build()]);
    let run = await t.start("text");
    expect(run.stall.node).toBe("inner/fragile");
    mended = true;
    run = await t.retry(run.id);
    expect(await t.answer(run.requests[0], "reject")).toMatchObject({ status: "rejected", outputs: [] });
    expect(calls).toBe(1);
  });
});

describe("a question", () => {
  const order = question({
    name: "order",
    answer: z.object({
      id: z.string().refine((id) => id.startsWith("ORD-"), "must start with ORD-"),
      count: z.int().default(1),
    }),
  });
  const reply = (t, run, value, by = "ana") => t.runtime.respond(run.requests[0].id, { decision: "answer", value, by });

  test("takes a typed answer from the requester, across a restart, without redoing remembered work", async () => {
    let lookUps = 0;
    const t = await testRuntime([
      single(async (_, ctx) => ({
        found: await ctx.remember("search", () => ++lookUps),
        ...(await ctx.ask(order, "Which order?")),
      })),
    ]);
    let run = await t.start(null);
    expect(run.requests).toMatchObject([{ kind: "question", view: { title: "Which order?" } }]);
    await t.restart();
    expect(await reply(t, run, { id: "ORD-1" }, "ben")).toMatchObject({ reason: "not-entitled" });
    expect(await reply(t, run, { id: 7 })).toMatchObject({ reason: "invalid" });
    expect(await t.runtime.respond(run.requests[0].id, { decision: "approve", by: "ana" })).toMatchObject({
      reason: "invalid",
    });

    await reply(t, run, { id: "1001" });
    run = await t.runtime.settled(run.id);
    expect(run.requests[0].view.fields[0].value).toBe("id: must start with ORD-");
    await reply(t, run, { id: "ORD-1001" });
    expect((await t.runtime.settled(run.id)).outputs).toEqual([
      { found: 1, value: { id: "ORD-1001", count: 1 }, by: "ana" },
    ]);
  });

  test("asked side by side, all open at once", async () => {
    const size = question({ name: "size", answer: z.number() });
    const t = await testRuntime([
      single(async (_, ctx) =>
        (await Promise.all(["Width?", "Height?"].map((text) => ctx.ask(size, text)))).map(({ value }) => value),
      ),
    ]);
    const { requests } = await t.start(null);
    expect((await t.answer(requests[1], "answer", { value: 2, by: "ana" })).requests).toEqual([requests[0]]);
    expect((await t.answer(requests[0], "answer", { value: 1, by: "ana" })).outputs).toEqual([[1, 2]]);
  });

  test("an executor that swallows the pause can neither act nor send", async () => {
    let paid = false;
    const t = await testRuntime([
      single(async (_, ctx) => {
        await ctx.ask(order, "Which order?").catch(() => {});
        await ctx.once("pay", () => (paid = true)).catch(() => {});
        return "done";
      }),
    ]);
    expect(await t.start(null)).toMatchObject({ status: "waiting", outputs: [] });
    expect(paid).toBe(false);
  });

  test("whose content has changed is a new request, and the old answer does not carry over", async () => {
    let amount = 40;
    const confirm = question({ name: "confirm", answer: z.boolean() });
    const t = await testRuntime([single((_, ctx) => ctx.ask(confirm, `Pay ${amount}?`))]);
    const run = await t.start(null);
    amount = 400;
    expect(await t.answer(run.requests[0], "answer", { value: true, by: "ana" })).toMatchObject({
      outputs: [],
      requests: [{ view: { title: "Pay 400?" } }],
    });
  });
});

test("a join pairs the branches of one item, whichever is approved first", async () => {
  const split = step("split", (orders, ctx) => void orders.map((order) => ctx.send(order)));
  const [review, account, approved] = [
    reviewOf("review"),
    step("account", (order) => `account of ${order}`),
    subjectOf("approved"),
  ];
  const pay = step("pay", (list) => list.map(({ value }) => value));
  const t = await testRuntime([
    workflow({ name: "flow", start: split })
      .fanOut(split, [review, account])
      .edge(review.approved, approved)
      .fanIn([approved, account], pay)
      .build(),
  ]);
  const { requests } = await t.start(["one", "two"]);
  await t.restart();
  expect((await t.answer(requests[1], "approve")).outputs).toEqual([["two", "account of two"]]);
});

test("answering one of a step's requests leaves the others open, however late it comes to them", async () => {
  // No request opens before the slowest has been asked for, or the step would pause without that one.
  const allAsked = gate();
  const first = step("first", (subject) => {
    if (subject === "b") allAsked.open();
    return allAsked.pass().then(() => subject);
  });
  const inner = workflow({ name: "inner", start: first }).edge(first, reviewOf("review")).build();
  const askAbout = async (ctx, subject) => {
    if (subject === "b") await ctx.once("reserve", () => 1);
    return ctx.ask(inner, subject);
  };
  const t = await testRuntime([
    single((_, ctx) => Promise.all(["a", "b", "c"].map((subject) => askAbout(ctx, subject)))),
  ]);
  const { requests } = await t.start(null);
  const after = await t.answer(
    requests.find(({ subject }) => subject === "c"),
    "approve",
  );
  expect(after.requests.map(({ subject }) => subject).sort()).toEqual(["a", "b"]);
});

test("a join does not go on without a sub-workflow whose code has changed", async () => {
  const build = (id) => {
    const sides = [workflow({ name: "inner", start: reviewOf(id) }).build(), step("other", () => 1)];
    return workflow({ name: "flow", start })
      .fanOut(start, sides)
      .fanIn(
        sides,
        step("merge", () => 1),
        { allow: ["failed"] },
      )
      .build();
  };
  const t = await testRuntime([build("old")]);
  const run = await t.start(null);
  await t.restart({ workflows: [build("new")] });
  expect((await t.answer(run.requests[0], "approve")).stall.cause).toBe("changed-code");
});
