import assert from "node:assert/strict";
import { openRuntime } from "countersign";
import announce from "./announce.js";

export async function open(database, { settings } = {}) {
  const runtime = await openRuntime({ database, workflows: [announce], settings });
  async function settled(id) {
    const { requests, outputs } = await runtime.settled(id);
    return { id, request: requests[0]?.id, draft: requests[0]?.subject.text, published: outputs[0]?.text };
  }
  return {
    runtime,
    start: async (cycle, by = "ana") => settled((await runtime.start("announce", cycle, { by })).id),
    async answer({ id, request }, answer) {
      assert.ok((await runtime.respond(request, { ...answer, by: "ben" })).accepted);
      return settled(id);
    },
    oldest: (limit) => runtime.listRuns({ status: "waiting", limit }),
    close: () => runtime.close(),
  };
}
