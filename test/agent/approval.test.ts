import { question, StepError } from "countersign";
import { scriptedModel } from "countersign/testing";
import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { approvalView } from "../../src/agent/tools/approval-view.js";
import { gate, testRuntime } from "../support/runtime.js";
import { call, calls, flowOf, helper, hosted, recording, stepFlow, toolMessages } from "./support.js";

const shownArguments = (view) => JSON.parse(marked.lexer(view.body)[0].text);

describe("a tool that needs approval", () => {
  test("survives a restart mid-loop, repeats nothing and runs once with the arguments shown", async () => {
    const balance = recording("balance", { needsApproval: false });
    // Each parse gives another reference, so only the stored arguments can match the card.
    let parses = 0;
    const input = z.object({ amount: z.number().transform((n) => n * 100), ref: z.number().default(() => ++parses) });
    const refund = recording("refund", { input });
    let provided = 0;
    const context = [{ provide: () => `Fact ${++provided}` }];
    const t = await hosted({ tools: [balance, refund], context }, [
      call("balance", { amount: 1 }),
      call("refund", { amount: 40, note: "not in the schema" }),
      "Refunded.",
    ]);

    const [request] = (await t.start("Refund me")).requests;
    expect(refund.ran).toEqual([]);
    await t.restart();
    const run = await t.answer(request, "approve");

    expect(run).toMatchObject({ status: "completed", outputs: ["Refunded."] });
    expect(refund.ran).toEqual([shownArguments(request.view)]);
    expect(request.subject).toEqual({ tool: "refund", arguments: refund.ran[0] });
    expect(Object.keys(refund.ran[0])).toEqual(["amount", "ref"]);
    expect(refund.ran[0].amount).toBe(4000);
    expect([balance.ran.length, t.model.requests.length, provided]).toEqual([1, 3, 1]);
  });

  test("ran once when the conversation goes on for another turn", async () => {
    const refund = recording("refund");
    const clerk = helper({ tools: [refund] });
    const flow = stepFlow(async (text, ctx) => {
      const first = await ctx.ask(clerk, text);
      return (await ctx.ask(clerk, [...first.session, "And the postage?"])).text;
    });
    const model = scriptedModel([call("refund", { amount: 40 }), "Done.", call("refund", { amount: 5 }), "That too."]);
    const t = await testRuntime([flow], { model });

    const second = await t.answer((await t.start("Refund")).requests[0], "approve");
    await t.restart();
    const run = await t.answer(second.requests[0], "approve");

    expect(run.outputs).toEqual(["That too."]);
    expect(refund.ran).toEqual([{ amount: 40 }, { amount: 5 }]);
    expect(model.requests).toHaveLength(4);
  });

  test("needs a new approval for the same call made again", async () => {
    const refund = recording("refund");
    const t = await hosted({ tools: [refund] }, [call("refund", { amount: 4 }), call("refund", { amount: 4 }), "Ok."]);
    const again = await t.answer((await t.start("Go")).requests[0], "approve");
    expect([again.status, refund.ran.length]).toEqual(["waiting", 1]);
  });

  test("opens the cards of parallel calls together, and tells the model of a rejection and its reason", async () => {
    const refund = recording("refund");
    const t = await hosted({ tools: [refund] }, [calls(["refund", { amount: 1 }], ["refund", { amount: 2 }]), "One."]);
    const { requests } = await t.start("Go");
    expect(requests.map(({ subject }) => subject.arguments.amount)).toEqual([1, 2]);

    expect((await t.answer(requests[1], "approve")).status).toBe("waiting");
    const run = await t.answer(requests[0], "reject", { feedback: "Too old" });

    expect(run.status).toBe("completed");
    expect(refund.ran).toEqual([{ amount: 2 }]);
    expect(toolMessages(t.model)).toEqual(["A person rejected this call. Their reason: Too old", "refund done"]);
  });

  test("is not run or asked for again when the model fails after it", async () => {
    const refund = recording("refund");
    const t = await hosted({ tools: [refund] }, [call("refund", { amount: 4 }), { finish: "cut-off" }, "Done."]);
    const stalled = await t.answer((await t.start("Go")).requests[0], "approve");
    expect(stalled.stall.cause).toBe("model-cut-off");

    expect((await t.retry(stalled.id)).outputs).toEqual(["Done."]);
    expect(refund.ran).toHaveLength(1);
  });

  test("stays waiting for its answer when new code would not ask", async () => {
    const t = await hosted({ tools: [recording("refund")] }, [call("refund", { amount: 4 }), "No."]);
    const [request] = (await t.start("Go")).requests;
    const lax = recording("refund", { needsApproval: false });
    await t.restart({ workflows: [flowOf(helper({ tools: [lax] }))] });
    expect((await t.answer(request, "reject")).status).toBe("completed");
    expect(lax.ran).toEqual([]);
  });

  test("stalls while new code lacks it or takes other arguments, and goes on when it is back", async () => {
    const refund = recording("refund");
    const t = await hosted({ tools: [refund] }, [call("refund", { amount: 4 }), "Done."]);
    const { id, requests } = await t.start("Go");
    await t.restart({ workflows: [flowOf(helper())] });
    expect((await t.answer(requests[0], "approve")).stall.cause).toBe("changed-code");
    const renamed = recording("refund", { input: z.object({ cents: z.number() }) });
    await t.restart({ workflows: [flowOf(helper({ tools: [renamed] }))] });
    expect((await t.runtime.settled(id)).stall.cause).toBe("changed-code");

    await t.restart();
    expect((await t.runtime.settled(id)).outputs).toEqual(["Done."]);
    expect([refund.ran, renamed.ran]).toEqual([[{ amount: 4 }], []]);
  });
});

describe("an approved call that fails", () => {
  const script = () => [call("refund", { amount: 4 }), "Done."];
  const lost = () => {
    throw new Error("socket hang up");
  };

  test("stalls with an unknown outcome: no retry, no word to the model, no new card", async () => {
    const refund = recording("refund", { run: lost });
    const t = await hosted({ tools: [refund], retry: { attempts: 3 } }, script());
    const run = await t.answer((await t.start("Go")).requests[0], "approve");
    const retried = await t.retry(run.id);

    expect([run.stall.cause, retried.stall.cause]).toEqual(["effect-unknown", "effect-unknown"]);
    expect([refund.ran.length, t.model.requests.length, retried.requests.length]).toEqual([1, 1, 0]);
  });

  test("by waiting for a person itself is not run a second time", async () => {
    const why = question({ name: "why", answer: z.object({ reason: z.string() }) });
    const refund = recording("refund", { run: (_, ctx) => ctx.ask(why, "Why?") });
    const t = await hosted({ tools: [refund] }, script());
    const run = await t.retry((await t.answer((await t.start("Go")).requests[0], "approve")).id);
    expect([run.stall.cause, refund.ran.length]).toEqual(["effect-unknown", 1]);
  });

  test("is looked up by its key after a crash", async () => {
    const paid = new Map();
    const crash = gate();
    const refund = recording("refund", {
      run: (args, { key }) => paid.set(key, { paid: args.amount }) && crash.pass(),
      lookup: (key) => paid.get(key),
    });
    const t = await hosted({ tools: [refund] }, script());
    const { id, requests } = await t.start("Go");
    await t.runtime.respond(requests[0].id, { decision: "approve", by: "ben" });
    await crash.reached;
    await t.restart();

    expect((await t.runtime.settled(id)).outputs).toEqual(["Done."]);
    expect([refund.ran.length, toolMessages(t.model)]).toEqual([1, ['{"paid":4}']]);
  });

  test("is tried again, with no new approval, if the service certainly did nothing", async () => {
    const refund = recording("refund", {
      run() {
        if (refund.ran.length === 1) throw new StepError("busy", "Busy.", { transient: true, untouched: true });
      },
    });
    const t = await hosted({ tools: [refund] }, script());
    expect((await t.answer((await t.start("Go")).requests[0], "approve")).outputs).toEqual(["Done."]);
    expect(refund.ran).toEqual([{ amount: 4 }, { amount: 4 }]);
  });
});

describe("a predicate", () => {
  test("asks only for some calls, and the others are still effects with a key", async () => {
    const refund = recording("refund", { needsApproval: ({ amount }) => amount > 10, run: (_, { key }) => key });
    const t = await hosted({ tools: [refund] }, [call("refund", { amount: 5 }), call("refund", { amount: 50 })]);
    const run = await t.start("Go");
    expect([run.requests[0].subject.arguments, refund.ran]).toEqual([{ amount: 50 }, [{ amount: 5 }]]);
    expect(toolMessages(t.model)[0]).toContain(run.id);
  });

  test.each([
    ["returns nothing", () => {}, "waiting"],
    ["throws", () => JSON.parse("{"), "stalled"],
  ])("that %s lets nothing through", async (_, needsApproval, status) => {
    const refund = recording("refund", { needsApproval });
    const t = await hosted({ tools: [refund] }, [call("refund", { amount: 5 })]);
    expect([(await t.start("Go")).status, refund.ran]).toEqual([status, []]);
  });
});

describe("the card", () => {
  test("shows what `show` adds after the arguments, which `show` cannot change", async () => {
    const show = (args) => ({ title: `Refund ${args.amount++}`, body: "Why", fields: [{ label: "To", value: "Ana" }] });
    const t = await hosted({ tools: [recording("refund", { show })] }, [call("refund", { amount: 4 })]);
    const [{ view, subject }] = (await t.start("Go")).requests;
    expect(view).toEqual({
      title: "Refund 4",
      body: '```json\n{\n  "amount": 4\n}\n```\n\nWhy',
      fields: [
        { label: "Tool", value: "refund" },
        { label: "To", value: "Ana" },
      ],
    });
    expect(subject.arguments).toEqual({ amount: 4 });
  });

  test("holds any arguments in one code block, exactly and with nothing invisible", () => {
    const nasty = [
      "```",
      "`",
      "\n",
      "~~~",
      "\\",
      '"',
      "\u202e",
      "\u200b",
      "\u2028",
      "\u00a0",
      "\u{e0041}",
      "é😀",
      "<!--",
    ];
    const text = fc.array(fc.oneof(fc.constantFrom(...nasty), fc.string())).map((parts) => parts.join(""));
    fc.assert(
      fc.property(text, text, (key, value) => {
        const args = { [`_${key}`]: [value] };
        const view = approvalView("a", "t", JSON.stringify(args, null, 2));
        expect(marked.lexer(view.body).map(({ type }) => type)).toEqual(["code"]);
        expect(shownArguments(view)).toEqual(args);
        expect(view.body.slice(3, -3)).not.toMatch(/```|[\u202e\u200b\u2028\u00a0\u{e0041}]/u);
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});
