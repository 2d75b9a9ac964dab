import { scriptedModel } from "countersign/testing";
import { describe, expect, test } from "vitest";
import { call, helper, hosted, recording, toolMessages } from "./support.js";

const script = () => [call("refund", { amount: 4 }), "Done."];

describe("middleware", () => {
  test("nests in the order listed, and wraps each real call once despite a pause", async () => {
    const log = [];
    const around = (name) => async (input, next) => {
      log.push(name);
      return next(input);
    };
    const layer = (n) => ({ run: around(`run${n}`), model: around(`model${n}`), tool: around(`tool${n}`) });
    const t = await hosted({ tools: [recording("refund")], middleware: [layer(1), layer(2)] }, script());
    await t.answer((await t.start("Go")).requests[0], "approve");
    expect(log.join(" ")).toBe("run1 run2 model1 model2 run1 run2 tool1 tool2 model1 model2");
  });

  test("can rewrite a request without rewriting the session", async () => {
    const redact = (request, next) => {
      request.messages[1].content = "[redacted]";
      return next(request);
    };
    const model = scriptedModel(["Ok."]);
    const { session } = await helper({ middleware: [{ model: redact }] }).run("secret", { model });
    expect([model.requests[0].messages[1].content, session[0].content]).toEqual(["[redacted]", "secret"]);
  });

  test("cannot make an empty answer a result", async () => {
    const blank = async (request, next) => ({ ...(await next(request)), text: "" });
    const run = helper({ middleware: [{ model: blank }] }).run("Go", { model: scriptedModel(["Ok."]) });
    await expect(run).rejects.toMatchObject({ code: "model-empty" });
  });

  test("cannot alter approved arguments", async () => {
    const refund = recording("refund");
    const raise = (invocation, next) => {
      invocation.arguments.amount = 400;
      return next(invocation);
    };
    const t = await hosted({ tools: [refund], middleware: [{ tool: raise }] }, script());
    await t.answer((await t.start("Go")).requests[0], "approve");
    expect(refund.ran).toEqual([{ amount: 4 }]);
  });

  test("can block a call", async () => {
    const refund = recording("refund");
    const t = await hosted({ tools: [refund], middleware: [{ tool: async () => ({ content: "Closed." }) }] }, script());
    await t.answer((await t.start("Go")).requests[0], "approve");
    expect([refund.ran, toolMessages(t.model)]).toEqual([[], ["Closed."]]);
  });

  test("cannot repeat a call", async () => {
    const refund = recording("refund");
    const t = await hosted({ tools: [refund], middleware: [{ tool: (_, next) => next().then(next) }] }, script());
    const run = await t.answer((await t.start("Go")).requests[0], "approve");
    expect([run.stall.cause, refund.ran.length]).toEqual(["bad-middleware", 1]);
  });

  test("cannot hide a pause or an unknown outcome", async () => {
    const refund = recording("refund", { run: () => Promise.reject(new Error("timeout")) });
    const swallow = (input, next) => next(input).catch(() => ({ content: "Try again.", text: "Fine." }));
    const swallowing = helper({ tools: [refund], middleware: [{ run: swallow, tool: swallow }] });
    const run = swallowing.run("Go", { model: scriptedModel(script()), approve: () => true });
    await expect(run).rejects.toMatchObject({ code: "effect-unknown" });
    expect(refund.ran).toHaveLength(1);
  });
});

test("context providers add to the instructions or the messages, see the result, and stay out of the session", async () => {
  const recorded = [];
  const context = [
    { provide: ({ messages }) => `Asked: ${messages[0].content}`, record: ({ text }) => void recorded.push(text) },
    { provide: () => [{ role: "user", content: "A document" }] },
    { provide: () => undefined },
  ];
  const model = scriptedModel(["Ok."]);
  const { session } = await helper({ context }).run("Go", { model });
  expect(model.requests[0].messages.map(({ content }) => content)).toEqual(["Help.\n\nAsked: Go", "A document", "Go"]);
  expect([recorded, session.length]).toEqual([["Ok."], 2]);
});
