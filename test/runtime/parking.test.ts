import { workflow } from "countersign";
import { expect, test, vi } from "vitest";
import { step, testRuntime } from "../support/runtime.js";

/**
 * Runs a step that gets `crash`, which never returns, and starts the runtime again whenever it is called.
 * An orderly stop forgives the try, so the count is put back as a crash would have left it.
 */
async function throughCrashes(work) {
  let [crashes, isDown] = [0, false];
  const crash = () => {
    isDown = true;
    return new Promise(() => {});
  };
  const start = step("work", (_, ctx) => work(ctx, crash, crashes));
  const t = await testRuntime([workflow({ name: "work", start }).build()]);
  const { id } = await t.runtime.start("work", 1, { by: "ana" });
  for (;;) {
    await vi.waitUntil(async () => isDown || (await t.runtime.getRun(id)).status !== "running", {
      interval: 1,
      timeout: 20_000,
    });
    if (!isDown) return { ...(await t.runtime.getRun(id)), crashes, notes: await t.sql("SELECT name FROM notes") };
    const [{ tries }] = await t.sql("SELECT tries FROM runs");
    await t.runtime.close({ grace: 0 });
    await t.sql("UPDATE runs SET tries = ?", tries);
    [crashes, isDown] = [crashes + 1, false];
    await t.restart();
  }
}

const PIECES = [0, 1, 2, 3, 4, 5];
const inTurn = (piece) => async (ctx, crash, crashes) => {
  for (const n of PIECES) await piece(ctx, `piece ${n}`, () => (n > crashes ? crash() : n));
};
const GETTING_ON = {
  effects: inTurn((ctx, name, work) => ctx.once(name, work, { lookup: () => undefined })),
  results: inTurn((ctx, name, work) => ctx.remember(name, work)),
  "nested supersteps"(ctx, crash, crashes) {
    const steps = PIECES.map((n) => step(`piece-${n}`, () => (n > crashes ? crash() : n)));
    const chain = steps
      .slice(1)
      .reduce((flow, next, n) => flow.edge(steps[n], next), workflow({ name: "inner", start: steps[0] }));
    return ctx.ask(chain.build(), 0);
  },
};

test.each(Object.keys(GETTING_ON))("a step that saves more %s between crashes is not parked", async (kind) => {
  expect(await throughCrashes(GETTING_ON[kind])).toMatchObject({ status: "completed", crashes: 5, notes: [] });
});

test("a step that replays what it has saved, and crashes in the same effect, is parked", async () => {
  const run = await throughCrashes(async (ctx, crash) => {
    await ctx.remember("plan", () => 1);
    await ctx.once("first", () => 1);
    await ctx.once("second", crash, { lookup: () => undefined });
  });
  expect(run).toMatchObject({ stall: { cause: "crashes" }, crashes: 4 });
  expect(run.stall.message).toContain("work#1/second had begun, and may have happened");
});

test("a step that saves something new before each crash is parked in the end", async () => {
  const run = await throughCrashes(async (ctx, crash, crashes) => {
    await ctx.remember(`at ${crashes}`, () => 1);
    await ctx.remember("the rest", crash);
  });
  expect(run).toMatchObject({ stall: { cause: "crashes", message: expect.stringContaining("20 times") }, crashes: 20 });
});
