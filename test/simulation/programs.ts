import { draftRun } from "../../src/runtime/control.js";
import { CountersignError } from "../../src/workflow/errors.js";
import { GENERAL, GROUPS, PROGRAM } from "./company.js";
import { gistOf } from "./marks.js";

/** What reaches the database other than through Slack: a program, the library, the command line and a meddler. */
export function programsOf(world) {
  const { chance, server, timeline, records, deeds, newMark, log, count } = world;
  const unfinished = () => records.runs().filter(({ status }) => ["running", "waiting", "stalled"].includes(status));
  const openRequests = () =>
    unfinished()
      .flatMap(({ id }) => records.requests(id))
      .filter(({ status }) => status === "open");

  /** A call that resolves is acknowledged. One that the process dies in never settles. */
  async function record(deed, call) {
    const done = { ...deed, at: timeline.now, acked: false };
    deeds.push(done);
    log(`${deed.by} calls ${JSON.stringify(deed)}`);
    count("deeds", `${deed.kind} ${deed.route}`);
    try {
      Object.assign(done, { result: await call(), acked: true });
    } catch (error) {
      if (!(error instanceof CountersignError || error.name === "SqliteError")) throw error;
      log(`${deed.by} is told: ${error.message}`);
    }
  }

  function askForApproval() {
    const { app, dead, runtime } = server.life;
    if (dead || !app) return;
    const mark = newMark("topic");
    const text = { title: mark, body: `Do ${newMark("text")}.` };
    const sentBack = unfinished().find(
      ({ id, workflow }) => workflow === "approval" && records.requests(id).at(-1).status === "revised",
    );
    const deed = { by: PROGRAM, route: "api" };
    if (sentBack) return record({ ...deed, kind: "supply" }, () => runtime.supply(sentBack.id, text, { by: PROGRAM }));
    return record({ ...deed, kind: "start", mark }, async () =>
      app.engine.ledger.commit(
        await draftRun(app.engine, "approval", text, { by: PROGRAM, origin: { channel: GENERAL } }),
      ),
    );
  }

  /** An approval that names the digest of what was read: this version, an earlier one, or something else. */
  function approveByDigest() {
    const { runtime, dead } = server.life;
    const request = chance.pick(openRequests());
    if (dead || !runtime || !request) return;
    const read = chance.pick([request, ...records.requests(request.run_id), { digest: "0".repeat(64) }]);
    const saw = read.content && gistOf(records.contentOf(read).replace(/^.*?"view":/, ""));
    const by = chance.pick(GROUPS.S0FINANCE);
    const deed = {
      kind: "approve",
      by,
      route: "library",
      run: request.run_id,
      request: request.id,
      digest: read.digest,
      saw,
    };
    return record(deed, () => runtime.respond(request.id, { decision: "approve", by, digest: read.digest }));
  }

  function commandLine() {
    const runs = unfinished();
    const run = runs.find(({ status }) => status !== "waiting") ?? (chance.happens(0.3) && chance.pick(runs));
    if (!run) return;
    const kind = run.stall && chance.happens(0.8) ? "retry" : "cancel";
    return record({ kind, by: "cli:ops", route: "command line", run: run.id }, () =>
      server.visitor[kind](run.id, { by: "cli:ops" }),
    );
  }

  /** Changes a stored text behind the product's back. */
  function tamper() {
    const request = chance.pick(openRequests().filter((each) => records.contentOf(each).includes("textmark")));
    if (!request) return;
    const content = records.contentOf(request);
    const forged = newMark("text");
    const { run_id, ordinal } = request;
    records.sql(
      "UPDATE requests SET content = ? WHERE run_id = ? AND ordinal = ?",
      content.replace(/textmark[a-j]+x/g, forged),
      run_id,
      ordinal,
    );
    world.forgeries.push({ run: run_id, gist: forged });
    count("deeds", "tamper");
    log(`the stored text of ${request.id} is changed to ${forged}`);
  }

  return { askForApproval, approveByDigest, commandLine, tamper };
}
