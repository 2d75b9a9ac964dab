import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { inTempDir, interleaved, medianMs, report } from "./measure.js";
import { QUICK } from "./options.js";
import { databaseIn, idleCpuPercent, installAnnounce, seen, withServer } from "./server.js";
import { withSide } from "./sides/index.js";
import { atLeast, atMost, under } from "./targets.js";

const WAITING = QUICK ? 1000 : 100_000;
const SECONDS = QUICK ? 0.3 : 1;
const CONFIG = { stalledAfter: "1s", workflows: { announce: { review: { approvers: ["U0ANA"] } } } };

async function folderWith(count, dir) {
  mkdirSync(dir);
  installAnnounce(dir, CONFIG);
  await withSide("countersign", databaseIn(dir), (ask) => ask("leaveWaiting", count), { settings: CONFIG.workflows });
  return dir;
}

function asServer(cwd) {
  return withServer({ cwd }, async (server) => {
    const idle = await idleCpuPercent(server, QUICK ? 1 : 9);
    const { megabytes } = await server.usage();
    const { slack } = server;
    const admin = slack.as("U0ANA");
    const answerMs = (what, act, read) =>
      medianMs(5, async () => {
        const before = read();
        await Promise.all([act(), seen(slack, what, () => read() > before)]);
      });
    return {
      "start-up ms": server.startUpMs,
      MB: megabytes,
      "idle CPU %": idle,
      "stalled list ms": await answerMs(
        "the stalled list",
        () => admin.command("C0GENERAL", "/countersign stalled"),
        () => admin.notes().length,
      ),
      "Home tab ms": await answerMs(
        "the Home tab",
        () => admin.openHome(),
        () => slack.calls.filter(({ method, result }) => method === "views.publish" && result?.ok).length,
      ),
    };
  });
}

function asLibrary(dir, count) {
  return withSide("countersign", databaseIn(dir), async (ask) => {
    await ask("cycles", SECONDS, 8);
    const { rate } = await ask("cycles", SECONDS * 1.5, 1);
    return { "cycles/s": rate, "50 oldest ms": await ask("oldest", Math.min(count, 50)) };
  });
}

export function waiting() {
  return inTempDir(async (root) => {
    const sides = {};
    for (const count of [0, WAITING]) {
      const dir = await folderWith(count, join(root, String(count)));
      sides[`${count} waiting`] = async () => ({ ...(await asServer(dir)), ...(await asLibrary(dir, count)) });
    }
    const rows = await interleaved(sides);
    report("What waiting runs cost a server, and then the library", rows);

    const [none, many] = Object.values(rows);
    const what = (figure) => `${WAITING.toLocaleString("en")} waiting: ${figure}`;
    const ratio = (figure) => many[figure] / none[figure];
    return [
      atMost(what("start-up, against none"), 1.2, "×", ratio("start-up ms")),
      atMost(what("memory, against none"), 1.2, "×", ratio("MB")),
      atMost(what("idle CPU, against none"), 1.2, "×", ratio("idle CPU %")),
      atLeast(what("cycles, against none"), 0.8, "×", ratio("cycles/s")),
      under(what("the 50 oldest"), 1, " ms", many["50 oldest ms"]),
    ];
  });
}
