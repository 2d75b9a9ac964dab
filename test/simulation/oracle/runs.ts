const UNSTUCK = "every run ends, waits or is listed as stalled";

export async function checkRuns({ runs, records, server, violate, count }) {
  const listed = new Set((await server.visitor.listStalled({ after: "1000d" })).map(({ run }) => run.id));
  const undone = ["inbox", "outbox"].flatMap((box) => records.sql(`SELECT * FROM ${box} WHERE payload IS NOT NULL`));

  for (const { id, workflow, status, stall, requests, audit, forged } of runs) {
    count(`${workflow} runs`, status);
    for (const { cause } of audit.filter(({ kind }) => kind === "run.stalled")) {
      count("stalls", cause);
      if (cause === "internal") violate("the runtime does not fail by itself", id);
    }
    const isOpen = requests.some((request) => request.status === "open");
    const awaitsProgram = workflow === "approval" && requests.at(-1).status === "revised";
    if (status === "running") violate(UNSTUCK, `${id} is still running`);
    else if (status === "waiting") {
      if (!isOpen && !awaitsProgram) violate(UNSTUCK, `${id} waits for nothing`);
    } else if (status === "stalled") {
      if (!listed.has(id)) violate(UNSTUCK, `${id} is stalled and not listed`);
      // The world has healed, so only a lasting cause is left.
      if (stall.cause !== "no-approver" && !(forged && stall.cause === "damaged"))
        violate(UNSTUCK, `${id} does not recover: ${stall.message}`);
    } else if (isOpen) violate(UNSTUCK, `${id} is ${status} with an open request`);
  }

  for (const { run_id, payload, fault } of undone) {
    const isReported = listed.has(run_id) && runs.find(({ id }) => id === run_id).forged;
    if (!isReported) violate(UNSTUCK, `this is never dealt with: ${payload} ${run_id} ${fault}`);
  }
}
