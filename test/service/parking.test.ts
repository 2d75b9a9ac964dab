import { cpSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { buttonsOf } from "../../src/sandbox/slack/index.js";
import { COUNTERSIGN, launch, ROOT } from "./support/process.js";
import { GENERAL, workspace } from "./support/workspace.js";

test("a run that crashes the process every time is parked, and the slow runs beside it finish", async () => {
  const w = await workspace();
  cpSync(`${ROOT}test/service/fixtures/fragile.ts`, `${w.cwd}/workflows/fragile.ts`);
  const listed = async (flag = "") => JSON.parse((await w.cli(`runs list --json ${flag}`.trim())).stdout);
  const statuses = async () => Object.fromEntries((await listed()).map(({ title, status }) => [title, status]));
  await w.start();
  // The oldest run goes first after a crash, so one is older than the culprit and one is newer.
  for (const input of ["before", "poison", "after"]) await w.ana.command(GENERAL, `/countersign run fragile ${input}`);
  writeFileSync(`${w.cwd}/armed`, "");

  const parked = w.cardSaying("the run is parked");
  const exits = [];
  while (exits.length < 10 && (await Promise.race([w.server.exited.then(() => true), parked.then(() => false)]))) {
    exits.push(await w.server.exited);
    w.server = launch([...COUNTERSIGN, "start"], w);
  }
  expect(exits).toEqual([70, 70, 70, 70]);
  const settled = { before: "completed", poison: "stalled", after: "completed" };
  await expect.poll(statuses, { timeout: 60_000 }).toEqual(settled);
  expect(await listed("--stalled")).toMatchObject([{ cause: "crashes", remedies: expect.arrayContaining(["retry"]) }]);

  // Neither a crash nor an orderly restart sets it going again.
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    await w.server.stop(signal);
    await w.start();
  }
  expect([await statuses(), w.server.child.exitCode]).toEqual([settled, null]);

  writeFileSync(`${w.cwd}/mended`, "");
  const card = await parked;
  expect(buttonsOf(card).map(({ label }) => label)).toContain("Retry");
  await w.ana.click(card, "Retry");
  await w.server.logged("Run completed");
  expect(await listed("--stalled")).toEqual([]);
});
