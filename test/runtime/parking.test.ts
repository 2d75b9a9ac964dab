import { workflow } from "countersign";
import { fakeClock } from "countersign/testing";
import { expect, test } from "vitest";
import { gate, step, testRuntime } from "../support/runtime.js";

test("orderly restarts in the middle of a step never park its run", async () => {
  const tries = Array.from({ length: 7 }, gate);
  let begun = 0;
  const t = await testRuntime([workflow({ name: "slow", start: step("only", () => tries[begun++].pass()) }).build()]);
  const { id } = await t.runtime.start("slow", "", { by: "ana" });
  tries.at(-1).open();
  for (const { reached } of tries.slice(0, -1)) await reached.then(() => t.restart());
  expect((await t.runtime.settled(id)).status).toBe("completed");
});

test("nor do those in the pause before a step's next attempt, which end it within their grace", async () => {
  const clock = fakeClock({ skipPauses: false });
  const pauses = Array.from({ length: 7 }, gate);
  let paused = 0;
  function sleep(ms, signal) {
    void pauses[paused++].pass();
    return paused < pauses.length ? clock.sleep(ms, signal) : Promise.resolve();
  }
  const only = step("only", () => paused > 0 || Promise.reject(new Error("Not yet.")), { retry: { attempts: 2 } });
  const t = await testRuntime([workflow({ name: "flaky", start: only }).build()], { clock: { ...clock, sleep } });
  const { id } = await t.runtime.start("flaky", "", { by: "ana" });
  for (const { reached } of pauses.slice(0, -1)) {
    await reached;
    await t.runtime.close();
    await t.restart();
  }
  expect((await t.runtime.settled(id)).status).toBe("completed");
});
