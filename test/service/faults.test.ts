import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { textOf } from "../../src/sandbox/slack/index.js";
import { spoilTable } from "../support/damage.js";
import { COUNTERSIGN, execute } from "./support/process.js";
import { GENERAL, workspace } from "./support/workspace.js";

const FIRST = "Draft number 1 of the text.";
const fileOf = (w) => join(w.cwd, "data/countersign.db");
const readiness = async (w) =>
  fetch(`${w.url}/readyz`).then(async (answer) => `${answer.status} ${await answer.text()}`);

/** Ways to take a workspace's space away and to give it back: a tiny disk, or without leave to mount one, a quota. */
function smallDisk(w) {
  const [folder, filler] = [join(w.cwd, "data"), join(w.cwd, "data/filler")];
  mkdirSync(folder);
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]).status !== 0) {
    const limit = (bytes) => execFileSync("prlimit", [`--pid=${w.server.child.pid}`, `--fsize=${bytes}:`]);
    return { advice: "for free space and for a quota", fill: () => limit(1), free: () => limit("unlimited") };
  }
  onTestFinished(() => void execFileSync("umount", ["--lazy", folder]));
  return {
    advice: "its disk is full. Free some space",
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(2 ** 23))).toThrow("ENOSPC"),
    free: () => rmSync(filler),
  };
}

test("on a full disk nothing is acknowledged, and all goes on once there is room", async () => {
  const w = await workspace("http");
  const disk = smallDisk(w);
  await w.start();
  const card = await w.draft();
  const called = w.holdModel();
  await w.ana.command(GENERAL, "/draft under way");
  const answer = await called;

  disk.fill();
  answer("Written while the disk was full.");
  const acks = await Promise.all([
    w.ana.command(GENERAL, "/draft never stored"),
    w.ben.click(card, "Approve"),
    w.ben.reply(GENERAL, card.ts, "approve"),
  ]);
  expect(acks.map(({ acked }) => acked)).toEqual([false, false, false]);
  await w.server.logged(disk.advice);
  expect([await readiness(w), await w.status("/healthz")]).toEqual([expect.stringMatching(/^503 .*database/), 200]);

  disk.free();
  await w.server.logged("The database works again");
  expect([await w.published(), await readiness(w)]).toEqual([[FIRST], "200 Ready\n"]);
  await w.slack.until(() => w.cards().some((each) => /under way.*Version 1/s.test(textOf(each))));
  expect([w.cards().length, (await w.cli("audit verify")).code]).toEqual([2, 0]);
});

test("while another program holds the write lock it is not ready; what waited is stored afterwards", async () => {
  const w = await workspace();
  await w.start();
  const card = await w.draft();
  const other = new Sqlite(fileOf(w)).exec("BEGIN IMMEDIATE");
  onTestFinished(() => void other.close());
  expect(await w.ben.click(card, "Approve")).toMatchObject({ acked: false });
  await w.server.logged("is locked by another program");
  expect([await readiness(w), await w.status("/healthz")]).toEqual([expect.stringMatching(/^503 .*database/), 200]);
  other.exec("ROLLBACK");
  await w.server.logged("The database works again");
  expect([await w.published(), await readiness(w)]).toEqual([[FIRST], "200 Ready\n"]);
});

test("a read-only file or folder stops start-up with what to do", async () => {
  const w = await workspace();
  await w.cli("tokens create first");
  // Root may write anything, unless it gives that power up.
  const unprivileged = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
  for (const path of [fileOf(w), join(w.cwd, "data")]) {
    chmodSync(path, 0o500);
    const result = await execute([...unprivileged, ...COUNTERSIGN, "start"], w);
    chmodSync(path, 0o700);
    expect(result).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^countersign: .* is read-only\. Let .*\n$/),
    });
  }
});

test("once it meets a damaged page it says so, is not ready, and acknowledges nothing more", async () => {
  const w = await workspace("http");
  await w.start();
  const card = await w.draft();
  await w.server.stop();
  spoilTable(fileOf(w), "effects");
  await w.start();
  await w.ben.click(card, "Approve");
  expect((await w.server.logged("is damaged")).msg).toContain("countersign restore");
  expect([await readiness(w), await w.ana.command(GENERAL, "/draft more")]).toMatchObject([
    expect.stringMatching(/^503 .*database/),
    { acked: false },
  ]);
  expect([await w.server.stop(), w.server.stderr]).toEqual([0, ""]);
});

describe("Slack", () => {
  test("a socket that goes silent is noticed and replaced, and a reply typed meanwhile counts", async () => {
    const w = await workspace();
    await w.start();
    const card = await w.draft();
    w.slack.silenceSockets();
    expect(await w.ben.reply(GENERAL, card.ts, "approve")).toMatchObject({ acked: false });
    await expect.poll(() => w.status("/readyz"), { timeout: 60_000, interval: 200 }).toBe(503);
    expect([await w.published(), await w.status("/readyz")]).toEqual([[FIRST], 200]);
  });

  test("a revoked bot token makes it unready, and after a restart with a good one the work is there", async () => {
    const w = await workspace();
    await w.start();
    const revoked = w.slack.fault("chat.postMessage", { error: "token_revoked" });
    await w.ana.command(GENERAL, "/draft our launch");
    await w.server.logged("set SLACK_BOT_TOKEN");
    expect(await readiness(w)).toMatch(/^503 .*Slack token/);
    await w.server.stop();
    revoked.clear();
    await w.start();
    expect([textOf(await w.card(1)), await w.status("/readyz")]).toEqual([expect.stringContaining(FIRST), 200]);
  });
});
