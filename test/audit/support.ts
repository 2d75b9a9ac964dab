import { exportAudit, sealRuns } from "../../src/runtime/audit/index.js";
import { Engine } from "../../src/runtime/engine.js";
import { countersign } from "../cli/support.js";
import { connect } from "../support/database.js";
import { announcements, tempDir, testRuntime } from "../support/runtime.js";

/** A running runtime, a second connection to its database as another process would have, and the command line. */
export async function recorded(workflows = [announcements().flow], options = {}) {
  const t = await testRuntime(workflows, options);
  const db = await connect(t.database);
  const cwd = tempDir();
  const env = { DATABASE_URL: t.database, SLACK_BOT_TOKEN: "xoxb-1", USER: "ops" };
  return Object.assign(t, {
    db,
    cwd,
    visitor: new Engine(db, { workflows: [], clock: t.clock }),
    cli: (line) => countersign(line, { cwd, env }),
    seal: () => sealRuns(db, t.clock),
    exported: (scope?) => collect(exportAudit(db, scope)),
    /** A refused approval, a revision and an approval. */
    async cycle(topic = "launch", feedback = "shorter") {
      const first = await t.start(topic);
      await t.runtime.respond(first.requests[0].id, { decision: "approve", by: "ana" });
      const second = await t.answer(first.requests[0], "revise", { feedback });
      return (await t.answer(second.requests[0], "approve")).id;
    },
  });
}

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}
