import { DBOS } from "@dbos-inc/dbos-sdk";
import { draftText } from "../work.js";

const PATIENCE_SECONDS = 60;

const announce = DBOS.registerWorkflow(
  async (cycle) => {
    for (let version = 1, feedback; ; version++) {
      const text = await DBOS.runStep(async () => draftText(cycle, feedback), { name: "write" });
      await DBOS.setEvent(`draft ${version}`, text);
      const answer = await DBOS.recv("answer", PATIENCE_SECONDS);
      if (answer.decision === "approve") return DBOS.runStep(async () => text, { name: "publish" });
      feedback = answer.feedback;
    }
  },
  { name: "announce" },
);

export async function open(systemDatabaseUrl) {
  DBOS.setConfig({
    name: "bench",
    systemDatabaseUrl,
    systemDatabasePoolSize: 20,
    // The least it allows. With the default, each wait for a draft takes 10 ms.
    notificationCoalesceMs: 1,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: "error",
  });
  await DBOS.launch();
  const waiting = async (run, version) => ({
    run,
    version,
    draft: await DBOS.getEvent(run.workflowID, `draft ${version}`, PATIENCE_SECONDS),
  });
  return {
    start: async (cycle) =>
      waiting(await DBOS.startWorkflow(announce, { workflowID: String(cycle).padStart(9, "0") })(cycle), 1),
    async answer({ run, version }, answer) {
      await DBOS.send(run.workflowID, answer, "answer");
      return answer.decision === "approve" ? { published: await run.getResult() } : waiting(run, version + 1);
    },
    close: () => DBOS.shutdown(),
  };
}
