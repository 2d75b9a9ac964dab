import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { executor, humanReview, openRuntime, workflow } from "countersign";
import { z } from "zod";
import { openFloor } from "./floor.js";
import { closedLoop, draftText, inTempDir, interleaved, report } from "./measure.js";

const review = humanReview({
  id: "review",
  subject: z.object({ cycle: z.number(), text: z.string() }),
  show: ({ cycle, text }) => ({ title: `topic ${cycle}`, body: text }),
});
const write = executor({ id: "write", input: z.number(), run: (cycle) => ({ cycle, text: draftText(cycle, 1) }) });
const rewrite = executor({
  id: "rewrite",
  input: review.revised,
  run: ({ request: { subject } }) => ({ ...subject, text: draftText(subject.cycle, 2) }),
});
const publish = executor({
  id: "publish",
  input: review.approved,
  run: ({ request }, ctx) => ctx.output(request.subject),
});

export const announce = workflow({ name: "announce", start: write })
  .edge(write, review)
  .edge(review.revised, rewrite)
  .edge(rewrite, review)
  .edge(review.approved, publish)
  .build();

export async function openLibrary(database) {
  const runtime = await openRuntime({ database, workflows: [announce] });
  return {
    runtime,
    async cycle(cycle) {
      const { id } = await runtime.start("announce", cycle, { by: "ana" });
      for (const response of [{ decision: "revise", feedback: "shorter" }, { decision: "approve" }]) {
        const { requests } = await runtime.settled(id);
        await runtime.respond(requests[0].id, { ...response, by: "ben" });
      }
      assert.equal((await runtime.settled(id)).outputs[0].text, draftText(cycle, 2));
    },
    close: () => runtime.close(),
  };
}

function timed(open, count, width) {
  return inTempDir(async (dir) => {
    const path = join(dir, "runs.db");
    const side = await open(path);
    const { rate } = await closedLoop(count, width, side.cycle);
    await side.close();
    return { "cycles/s": rate, "KB/cycle": statSync(path).size / 1024 / count };
  });
}

export async function cycles() {
  for (const [width, count] of [
    [1, 1000],
    [64, 6000],
  ]) {
    const sides = await interleaved({
      Countersign: () => timed(openLibrary, count, width),
      "SQLite floor": () => timed(openFloor, count, width),
    });
    sides.Countersign["of the floor"] = sides.Countersign["cycles/s"] / sides["SQLite floor"]["cycles/s"];
    report(`Review cycles through the library, ${width} at a time`, sides);
  }
}
