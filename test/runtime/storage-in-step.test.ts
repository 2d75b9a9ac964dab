import { workflow } from "countersign";
import { expect, test } from "vitest";
import { step, testRuntime } from "../support/runtime.js";

test.each([
  ["SQLITE_FULL", "storage", "completed"],
  ["SQLITE_CONSTRAINT", "step-failed", "stalled"],
])("%s inside a step is a stall of the kind %s, and later the run is %s", async (code, cause, status) => {
  const failures = [Object.assign(new Error("It failed."), { name: "SqliteError", code })];
  const write = step("write", () => (failures.length > 0 ? Promise.reject(failures.pop()) : "written"));
  const t = await testRuntime([workflow({ name: "flow", start: write }).build()]);
  const { id, stall } = await t.start("launch");
  const later = await (cause === "storage" ? t.advance(id, 5000) : t.runtime.getRun(id));
  expect([stall.cause, later.status]).toEqual([cause, status]);
});
