import { StepError } from "countersign";
import { fakeClock, scriptedModel } from "countersign/testing";
import { expect, test } from "vitest";
import { call, helper, quick, recording, toolMessages } from "./support.js";

const script = () => scriptedModel([call("refund", { amount: 4 }), "Done."]);
const busy = (options) => new StepError("busy", "Busy.", { transient: true, ...options });

test("a call that needs approval is an error with nobody to ask", async () => {
  const refund = recording("refund");
  await expect(helper({ tools: [refund] }).run("Go", { model: script() })).rejects.toThrow(
    /call refund. Pass `approve`/,
  );
  expect(refund.ran).toEqual([]);
});

test.each([
  [true, "refund done"],
  [false, "A person rejected this call."],
  ["no", "A person rejected this call."],
  [undefined, "A person rejected this call."],
  [{ reject: "Too late" }, "A person rejected this call. Their reason: Too late"],
])("`approve` answering %j", async (verdict, told) => {
  const refund = recording("refund");
  const model = script();
  const approve = ({ subject }) => {
    subject.arguments.amount = 400;
    return verdict;
  };
  await helper({ tools: [refund] }).run("Go", { model, approve });
  expect([toolMessages(model), refund.ran]).toEqual([[told], verdict === true ? [{ amount: 4 }] : []]);
});

test("a failed effect is looked up, not repeated", async () => {
  const refund = recording("refund", {
    run: () => Promise.reject(busy()),
    lookup: (_, { amount }) => `found ${amount}`,
  });
  const model = script();
  await helper({ tools: [refund] }).run("Go", { model, approve: () => true });
  expect([refund.ran.length, toolMessages(model)]).toEqual([1, ["found 4"]]);
});

test("transient errors get three attempts, with backoff or the wait that was asked for", async () => {
  const clock = fakeClock();
  const start = clock.now();
  const model = scriptedModel([busy({ retryAfterMs: 5000 }), busy(), busy(), "Too late."]);
  await expect(helper().run("Go", { model, clock })).rejects.toThrow("Busy.");
  expect([model.requests.length, clock.now() - start]).toEqual([3, 7000]);
});

test("a stream gives text, says when it is void, and ends with the result", async () => {
  const model = scriptedModel([{ text: "Hel", finish: "interrupted" }, "Hello there"]);
  const events = [];
  for await (const event of helper().stream("Go", { model, ...quick() })) events.push(event);
  expect(events.map((event) => event.text ?? event.type)).toEqual(["Hel", "retry", "Hello ", "there", "result"]);
  expect(events.at(-1).result.text).toBe("Hello there");
});

test("a stream that fails throws after its text", async () => {
  const seen = [];
  const read = async () => {
    for await (const { text } of helper().stream("Go", { model: scriptedModel([{ text: "Half", finish: "cut-off" }]) }))
      seen.push(text);
  };
  await expect(read()).rejects.toMatchObject({ code: "model-cut-off" });
  expect(seen).toEqual(["Half"]);
});

test("leaving a stream aborts the model call, even one that ignores it", async () => {
  let signal: AbortSignal;
  const model = {
    respond(_, call) {
      signal = call.signal;
      call.onText("First");
      return new Promise(() => {});
    },
  };
  for await (const _ of helper().stream("Go", { model })) break;
  expect(signal.aborted).toBe(true);
});
