import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { inTempDir, interleaved, median, report } from "./measure.js";
import { QUICK } from "./options.js";
import { buttonsOf, configure, seen, textOf, withServer } from "./server.js";
import { atMost, under } from "./targets.js";

const CYCLES = QUICK ? 1 : 3;
const [GENERAL, NEWS] = ["C0GENERAL", "C0NEWS"];
const WRITE = /^(chat\.(post|update|delete)|files\.complete|reactions\.(add|remove)|response_url)/;
/** A person's pause. Without it, writes that a real cycle makes could be merged. */
const PAUSE_MS = 700;

async function quiet({ calls }) {
  for (let count; count !== calls.length; ) {
    count = calls.length;
    await delay(PAUSE_MS);
  }
}

async function cycle(slack, topic) {
  const [ana, ben] = [slack.as("U0ANA"), slack.as("U0BEN")];
  const posts = (channel) => slack.messages(channel).filter(({ user }) => user === slack.botUserId);
  const [firstCall, publishedBefore] = [slack.calls.length, posts(NEWS).length];
  async function card(version) {
    const isOpen = (post) => buttonsOf(post).some(({ label }) => label === "Approve");
    const find = () => posts(GENERAL).find((post) => isOpen(post) && textOf(post).includes(`Version ${version}`));
    await seen(slack, `version ${version}`, find);
    await quiet(slack);
    return find();
  }

  await ana.command(GENERAL, `/draft ${topic}`);
  await ben.click(await card(1), "Revise");
  await seen(slack, "the form for feedback", () => ben.modal());
  await ben.submit({ feedback: "shorter" });
  const revised = await card(2);

  const [beforeClick, clicked] = [slack.calls.length, performance.now()];
  const isUpdate = ({ method, args }) => method === "chat.update" && args.ts === revised.ts;
  const [updated] = await Promise.all([
    seen(slack, "the card's update", () => slack.calls.slice(beforeClick).some(isUpdate) && performance.now()),
    ben.click(revised, "Approve"),
  ]);
  await seen(slack, "the published text", () => posts(NEWS).length > publishedBefore);
  await quiet(slack);
  assert.equal(posts(NEWS).length, publishedBefore + 1);
  assert.match(textOf(posts(GENERAL).find(({ ts }) => ts === revised.ts)), /Approved/);
  const writes = slack.calls.slice(firstCall).filter(({ method }) => WRITE.test(method));
  return { ms: updated - clicked, writes: writes.map(({ method }) => method) };
}

function timed() {
  return inTempDir((cwd) => {
    configure(cwd, { workflows: { draft: { publish: { channel: NEWS } } } });
    return withServer({ cwd, mode: "socket" }, async ({ slack }) => {
      const cycles = [];
      while (cycles.length < CYCLES) cycles.push(await cycle(slack, `launch ${cycles.length}`));
      const [{ writes }] = cycles.toSorted((a, b) => b.writes.length - a.writes.length);
      return {
        "click to update ms": median(cycles.map(({ ms }) => ms)),
        "the first after a start": cycles[0].ms,
        "channel writes": writes.length,
        "of them, updates": writes.filter((method) => method === "chat.update").length,
      };
    });
  });
}

export async function slack() {
  const sides = await interleaved({ Countersign: timed });
  report("/draft with one revision, in Socket Mode (the times include the stand-in's own)", sides);
  return [
    under("Click to the card's update", 25, " ms", sides.Countersign["click to update ms"]),
    atMost("Slack channel writes for a cycle", 8, "", sides.Countersign["channel writes"]),
  ];
}
