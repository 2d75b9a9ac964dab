import { branches, executor, workflow } from "countersign";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { announcements, gate, reviewOf, step } from "../support/runtime.js";

const pass = (id) => step(id, (value) => value);
const tag = (id) => step(id, (value) => `${id}:${value}`);
const outputs = async (builder, input) => (await builder.build().run(input)).outputs;
const from = (start) => workflow({ name: "flow", start });

describe("build()", () => {
  test("names every mistake at once", () => {
    const [start, twin, island, shore] = ["start", "twin", "island", "shore"].map(pass);
    const builder = from(start)
      .edge(start, twin)
      .edge(start, twin)
      .edge(twin, pass("twin"))
      .edge(island, shore)
      .edge(start, pass("a b"));
    builder.switch(twin).case(() => true, start);
    const expected = [
      '"a b" is not a valid name',
      'two nodes have the id "twin"',
      "start → twin is declared twice",
      'switch after "twin" has no default',
      '"island" cannot be reached',
    ];
    for (const problem of expected) expect(() => builder.build()).toThrow(problem);
  });

  test("gives a graph that later edges do not change, and whose runs share nothing", async () => {
    const count = step("count", (list, ctx) => {
      ctx.state.set("seen", [...(ctx.state.get("seen") ?? []), list.push("mutated")]);
      return ctx.state.get("seen");
    });
    const builder = from(count);
    const flow = builder.build();
    builder.edge(count, tag("late"));
    const input = [];
    const results = await Promise.all([flow.run(input), flow.run(input)]);
    expect([...results.map((result) => result.outputs), input]).toEqual([[[1]], [[1]], []]);
  });
});

describe("edges", () => {
  const start = pass("start");
  const [a, b, c] = ["a", "b", "c"].map(tag);

  test("chain", async () => expect(await outputs(from(a).chain(a, b, c), 1)).toEqual(["c:b:a:1"]));

  test("conditional", async () => {
    const builder = from(start)
      .edge(start, a, { when: (n) => n > 1 })
      .edge(start, b, { when: (n) => n > 2 });
    expect([await outputs(builder, 1), await outputs(builder, 2), await outputs(builder, 3)]).toEqual([
      [],
      ["a:2"],
      ["a:3", "b:3"],
    ]);
  });

  test("switch takes the first match, else the default", async () => {
    const builder = from(start)
      .switch(start)
      .case((n) => n > 1, a)
      .case((n) => n > 0, b)
      .default(c);
    expect([await outputs(builder, 2), await outputs(builder, 1), await outputs(builder, 0)]).toEqual([
      ["a:2"],
      ["b:1"],
      ["c:0"],
    ]);
  });

  test("fan-out to a subset keeps the declared order, and refuses a stranger", async () => {
    expect(await outputs(from(start).fanOut(start, [a, b, c], { select: () => [c, a] }), 1)).toEqual(["a:1", "c:1"]);
    await expect(outputs(from(start).fanOut(start, [a, b], { select: () => [c] }), 1)).rejects.toThrow("picked c");
  });

  test("ctx.send sends more or picks a target, and only one that an edge leads to", async () => {
    const sender = (to) => step("start", (n, ctx) => ctx.send(n + 1, { to }) ?? n, { sends: z.number() });
    const wire = (node) => from(node).fanOut(node, [a, b]);
    expect(await outputs(wire(sender("b")), 1)).toEqual(["b:2", "a:1", "b:1"]);
    await expect(outputs(wire(sender("c")), 1)).rejects.toThrow('to "c", but no edge leads there');
  });

  test.each([
    ["throws", () => JSON.parse("{")],
    ["is async", async () => false],
  ])("a condition that %s picks no branch", async (_, when) => {
    const ran = [];
    const [risky, fallback] = ["risky", "fallback"].map((id) => step(id, () => void ran.push(id)));
    await expect(outputs(from(start).switch(start).case(when, risky).default(fallback), 1)).rejects.toMatchObject({
      code: "condition-failed",
    });
    expect(ran).toEqual([]);
  });
});

describe("a superstep", () => {
  test("runs its targets at the same time and orders results as declared", async () => {
    const [start, turn] = [pass("start"), gate()];
    const slow = step("slow", () => turn.pass().then(() => "slow"));
    const quick = step("quick", () => turn.reached.then(() => setImmediate(turn.open)).then(() => "quick"));
    expect(await outputs(from(start).fanOut(start, [slow, quick]), 1)).toEqual(["slow", "quick"]);
  });
});

describe("fan-in", () => {
  const start = pass("start");
  const merge = executor({ id: "merge", input: branches(z.string()), run: (list) => list });
  const broken = step("broken", () => Promise.reject(new Error("no data")));

  test("delivers one list in declared order, whatever the branches' lengths", async () => {
    const [a, b1, b2] = ["a", "b1", "b2"].map(tag);
    expect(await outputs(from(start).fanOut(start, [a, b1]).edge(b1, b2).fanIn([b2, a], merge), 1)).toEqual([
      [
        { source: "b2", status: "done", value: "b2:b1:1" },
        { source: "a", status: "done", value: "a:1" },
      ],
    ]);
  });

  test("requires all branches unless told otherwise", async () => {
    const [a, after] = ["a", "after"].map(tag);
    const wire = (allow) =>
      from(start).fanOut(start, [a, broken]).edge(broken, after).fanIn([a, after], merge, { allow });
    await expect(outputs(wire(["timed-out"]), 1)).rejects.toThrow('"broken" failed: no data');
    expect((await outputs(wire(["failed"]), 1))[0][1]).toEqual({ source: "after", status: "failed", error: "no data" });
  });

  test("that can never fill stalls the run, unless branches may be skipped", async () => {
    const [a, b, b2, c] = ["a", "b", "b2", "c"].map(tag);
    const wire = (allow) =>
      from(start)
        .fanOut(start, [a, b, c], { select: () => [a, b] })
        .edge(b, b2)
        .fanIn([a, b2, c], merge, { allow });
    await expect(outputs(wire([]), 1)).rejects.toThrow(
      'The join into "merge" can never fill: nothing will come from c.',
    );
    expect((await outputs(wire(["skipped"]), 1)).map((list) => list.map(({ status }) => status))).toEqual([
      ["done", "done", "skipped"],
    ]);
  });

  test("takes a thousand branches", async () => {
    const workers = Array.from({ length: 1000 }, (_, n) => tag(`w${n}`));
    const [list] = await outputs(from(start).fanOut(start, workers).fanIn(workers, merge), 1);
    expect(list.map(({ value }) => value)).toEqual(workers.map(({ id }) => `${id}:1`));
  });
});

describe("state", () => {
  const start = pass("start");

  test("becomes visible to others at the commit, and `own` never does", async () => {
    const written = gate();
    const writer = step("writer", (_, { state }) => {
      state.set("constructor", 1);
      state.own.set("constructor", 2);
      written.open();
      return 0;
    });
    const read = ({ state }) => [state.get("constructor") ?? null, state.own.get("constructor") ?? null];
    const sibling = step("sibling", (_, ctx) => written.pass().then(() => read(ctx)));
    const later = step("later", (_, ctx) => read(ctx));
    expect(await outputs(from(start).fanOut(start, [writer, sibling]).edge(writer, later), 1)).toEqual([
      [null, null],
      [1, null],
    ]);
  });

  test("two writers of one key in one superstep is an error", async () => {
    const writers = ["a", "b"].map((id) => step(id, (_, ctx) => ctx.state.set("total", id)));
    await expect(outputs(from(start).fanOut(start, writers), 1)).rejects.toThrow(
      'a#1 and b#1 both wrote the state "total"',
    );
  });
});

describe("values", () => {
  const cyclic = { self: {} };
  cyclic.self = cyclic;

  test.each([
    [{ when: new Date() }, "a Date at when"],
    [[1, undefined], "undefined at 1"],
    [{ ratio: Number.NaN }, "NaN at ratio"],
    [{ ids: new Set() }, "a Set at ids"],
    [{ cents: 1n }, "a bigint at cents"],
    [cyclic, "a cycle"],
    [JSON.parse(`${'{"a":'.repeat(101)}"text"${"}".repeat(101)}`), "a cycle or more than 100 levels"],
  ])("what would not come back the same is refused when it is sent (%#)", async (value, problem) => {
    const sender = step("sender", () => value);
    await expect(outputs(from(sender).edge(sender, pass("next")), 1)).rejects.toThrow(
      `What "sender" returned cannot be stored: it has ${problem}`,
    );
  });

  test("a schema that transforms does so once, also as `sends`", async () => {
    const Cents = z.number().transform((dollars) => dollars * 100);
    const sender = step("sender", (dollars, ctx) => ctx.send(dollars), { sends: Cents });
    expect(
      await outputs(from(sender).edge(sender, executor({ id: "pay", input: Cents, run: (cents) => cents })), 5),
    ).toEqual([500]);
  });

  test("a message that its target's schema refuses names the field", async () => {
    const sender = pass("sender");
    const strict = executor({ id: "strict", input: z.object({ cents: z.int() }), run: () => {} });
    await expect(outputs(from(sender).edge(sender, strict), { cents: 1.5 })).rejects.toThrow(
      /input of "strict" is not valid: cents: /,
    );
    await expect(from(strict).build().run({})).rejects.toThrow(/cents/);
  });
});

describe("limits", () => {
  test("an endless loop stops", async () => {
    let rounds = 0;
    const loop = step("loop", () => ++rounds);
    await expect(
      outputs(workflow({ name: "loop", start: loop, limits: { supersteps: 5 } }).edge(loop, loop), 0),
    ).rejects.toThrow("limits.supersteps");
    expect(rounds).toBe(5);
  });

  test("so does a fan-out that keeps widening", async () => {
    const double = step("double", (n, ctx) => ctx.send(n) ?? n);
    await expect(
      outputs(workflow({ name: "wide", start: double, limits: { width: 7 } }).edge(double, double), 0),
    ).rejects.toThrow("8 messages");
  });
});

describe("run()", () => {
  test("returns the open requests and a way to answer them", async () => {
    const waiting = await announcements().flow.run("launch");
    expect(waiting).toMatchObject({ status: "waiting", requests: [{ subject: { text: "launch (take 1)" } }] });
    const [{ id }] = waiting.requests;
    await expect(waiting.respond(id, { decision: "approve", by: "requester" })).rejects.toMatchObject({
      code: "self-approval",
    });
    expect(await waiting.respond(id, { decision: "approve" })).toMatchObject({
      status: "completed",
      outputs: [{ text: "launch (take 1)" }],
    });
  });

  test("a listener that throws fails the call, not the process", async () => {
    const onEvent = ({ type }) => type === "executor.started" && JSON.parse("{");
    await expect(from(pass("start")).build().run(1, { onEvent })).rejects.toThrow(SyntaxError);
  });

  test("a signal reaches the running step", async () => {
    const control = new AbortController();
    let seen: AbortSignal;
    const hang = step("hang", (_, ctx) => {
      seen = ctx.signal;
      control.abort(new Error("enough"));
      return new Promise(() => {});
    });
    await expect(from(hang).build().run(1, { signal: control.signal })).rejects.toThrow("enough");
    expect(seen.aborted).toBe(true);
  });
});

test("a graph draws itself in Mermaid and DOT", () => {
  const [start, review, end] = [pass("start"), reviewOf("review"), pass("end")];
  const flow = from(start)
    .edge(start, review, { when: () => true, label: 'over "$5"' })
    .edge(review.approved, end)
    .build();
  expect(flow.toMermaid().split("\n")).toEqual([
    "flowchart TD",
    '  n0(["start"])',
    '  n1{{"review"}}',
    '  n2["end"]',
    '  n0 -.->|"over #34;#36;5#34;"| n1',
    '  n1 -->|"approved"| n2',
  ]);
  expect(flow.toDot()).toContain(
    '"start" -> "review" [label="over \\"$5\\"", style=dashed];\n  "review" -> "end" [label="approved"];',
  );
});
