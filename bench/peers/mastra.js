import { Mastra } from "@mastra/core/mastra";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { LibSQLStore } from "@mastra/libsql";
import Libsql from "libsql";
import { z } from "zod";
import { watchDurability } from "../sides/durability.js";
import { draftText } from "../work.js";

export const assertDurable = watchDurability(Libsql);

const Draft = z.object({ cycle: z.number() });
const Reviewed = z.object({ text: z.string() });

// One step writes and waits, which is the loop with the fewest snapshots.
const review = createStep({
  id: "review",
  inputSchema: Draft,
  outputSchema: Reviewed,
  suspendSchema: z.object({ text: z.string() }),
  resumeSchema: z.object({ decision: z.string(), feedback: z.string().optional() }),
  async execute({ inputData: { cycle }, resumeData, suspendData, suspend }) {
    if (resumeData?.decision === "approve") return { text: suspendData.text };
    return suspend({ text: draftText(cycle, resumeData?.feedback) });
  },
});
const publish = createStep({
  id: "publish",
  inputSchema: Reviewed,
  outputSchema: z.string(),
  execute: async ({ inputData }) => inputData.text,
});

/** Stores a run only when it waits or ends, like LangGraph's "exit". */
const options = {
  validateInputs: false,
  emitStepEvents: false,
  allowUnclaimedResumes: true,
  shouldPersistSnapshot: ({ workflowStatus }) => !["pending", "running"].includes(workflowStatus),
};

export async function open(path) {
  const storage = new LibSQLStore({ id: "bench", url: `file:${path}` });
  const announce = createWorkflow({ id: "announce", inputSchema: Draft, outputSchema: z.string(), options })
    .then(review)
    .then(publish)
    .commit();
  const workflow = new Mastra({ workflows: { announce }, storage, logger: false }).getWorkflow("announce");
  await storage.init();
  // It sets NORMAL on the connections that it opens with, and has no option for that. Later ones default to FULL.
  await Promise.all(Array.from({ length: 20 }, () => storage.client.execute("PRAGMA synchronous = FULL")));

  const outcome = (run, { status, steps, result }) =>
    status === "suspended" ? { run, draft: steps.review.suspendPayload.text } : { published: result };
  return {
    async start(cycle) {
      const run = await workflow.createRun({ runId: String(cycle).padStart(9, "0") });
      return outcome(run, await run.start({ inputData: { cycle } }));
    },
    answer: async ({ run }, resumeData) => outcome(run, await run.resume({ step: "review", resumeData })),
    close: () => storage.client.close(),
  };
}
