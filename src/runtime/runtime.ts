import { z } from "zod";
import { explain, type Refusal } from "../review/refusal.js";
import { type AuditEntry, auditOf } from "../store/audit.js";
import { Damaged } from "../store/database.js";
import { isForgotten } from "../store/erasure.js";
import { isLocation, openDatabase } from "../store/open.js";
import { listRuns } from "../store/run-lists.js";
import { hasEnded, RUN_STATUSES, type RunStatus } from "../store/runs.js";
import { CheckedLater, checkArgument, checkOptions, Flag, Text, Texts } from "../workflow/arguments.js";
import { type Duration, milliseconds } from "../workflow/duration.js";
import { CountersignError } from "../workflow/errors.js";
import { type Json, storable } from "../workflow/json.js";
import { exportAudit, forgetRuns, sealRuns, type Verification, verifyDatabase } from "./audit/index.js";
import { cancel, draftRun, type RetryOptions, retry, type StartOptions } from "./control.js";
import { diagnose } from "./diagnosis.js";
import { Engine } from "./engine.js";
import { type RunEvent, settles } from "./events.js";
import { release } from "./hold.js";
import { BuiltWorkflow, checkSettingsApply, ENGINE_OPTIONS, type RuntimeOptions } from "./options.js";
import { listStalled, type StalledRun } from "./reports/stalled.js";
import { describeSteps, type Step } from "./reports/steps.js";
import {
  type CheckpointSummary,
  describeCheckpoints,
  describeOpenRequests,
  type RunSummary,
  type RunView,
  summarise,
} from "./reports/views.js";
import { type ResumeOptions, resume } from "./resume.js";
import { type Response, respond } from "./reviews/respond.js";
import { applyPolicy, handOver, nameStandIn, nudge, reassign, steward } from "./reviews/stewardship.js";
import { supply } from "./reviews/supply.js";

export type RespondResult = { accepted: true } | { accepted: false; reason: Refusal["reason"]; message: string };

type Signed = { by: string };

const Name = Text.min(1);
const SIGNED = { by: Name };
const START = { by: CheckedLater, title: Text.optional() };
const Count = z.int().min(0).optional();
const LIST = { status: z.enum(RUN_STATUSES).optional(), limit: Count, newestFirst: Flag.optional() };

export async function openRuntime(given: RuntimeOptions): Promise<Runtime> {
  checkOptions("openRuntime()", given, {
    database: Name.refine(isLocation, "expected the path of a SQLite file, or an address that begins with postgres://"),
    workflows: z.array(BuiltWorkflow),
    ...ENGINE_OPTIONS,
  });
  const { database, ...options } = given;
  checkSettingsApply(options.settings, options.workflows);
  const db = await openDatabase(database, "driver");
  try {
    const engine = new Engine(db, options);
    await engine.drive();
    return new Runtime(engine);
  } catch (error) {
    await db.close();
    throw error;
  }
}

/** Runs workflows on a database. Every call that changes something is on disk when it resolves. */
export class Runtime {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async start(workflow: string, input: unknown, options: Pick<StartOptions, "by" | "title">): Promise<{ id: string }> {
    checkArgument("start()", "workflow", workflow, Text);
    checkOptions("start()", options ?? {}, START);
    const change = await draftRun(this.#open, workflow, input, { by: options?.by, title: options?.title });
    await this.#open.ledger.commit(change);
    return { id: change.run.id };
  }

  /** A response that does not count is no error: the result says why. */
  async respond(requestId: string, response: Response): Promise<RespondResult> {
    checkArgument("respond()", "requestId", requestId, Text);
    const verdict = await respond(this.#open, requestId, response);
    if (verdict.kind !== "refuse") return { accepted: true };
    return { accepted: false, reason: verdict.refusal.reason, message: explain(verdict.refusal) };
  }

  /** Answers a question that was put to the run's caller. It cannot answer one that was put to people. */
  async supply(id: string, value: unknown, options: Signed): Promise<void> {
    const by = signer("supply()", options);
    return this.#open.ledger.change(id, (change) => supply(this.#engine, change, value, by));
  }

  /** The run as soon as it waits, stalls or ends. */
  async settled(id: string): Promise<RunView> {
    const { events, ledger } = this.#open;
    let heard = (): void => {};
    const stop = events.listen(id, (event) => {
      if (!event || settles(event)) heard();
    });
    const wait = async (): Promise<RunView> => {
      const next = new Promise<void>((resolve) => {
        heard = resolve;
      });
      return (await this.#view(id, { unlessRunning: true })) ?? next.then(wait);
    };
    return ledger.keepInMemory(id, wait).finally(stop);
  }

  async getRun(id: string): Promise<RunView> {
    return (await this.#view(id, { unlessRunning: false })) as RunView;
  }

  /** Oldest first: with a status, by how long they have had it. */
  async listRuns(filter: { status?: RunStatus; limit?: number; newestFirst?: boolean } = {}): Promise<RunSummary[]> {
    checkOptions("listRuns()", filter, LIST);
    const { status, limit = 50, newestFirst } = filter;
    return (await listRuns(this.#open.db, { status, limit, newestFirst })).map(summarise);
  }

  /** Runs with a fault, then those that have waited for longer than `after`. */
  async listStalled(filter: { after?: Duration; limit?: number; offset?: number } = {}): Promise<StalledRun[]> {
    checkOptions("listStalled()", filter, { after: CheckedLater, limit: Count, offset: Count });
    const { after = "24h", limit = 50, offset } = filter;
    return listStalled(this.#open.db, this.#open.clock.now() - milliseconds(after), { limit, offset });
  }

  /** What happens from this call on: in one run until it ends, or with no id in all runs until the runtime closes. */
  events(id?: string): AsyncIterable<RunEvent> {
    const engine = this.#open;
    const stream = engine.events.stream(id, ({ type }) => id !== undefined && type === "run.ended");
    if (id === undefined) return stream;
    // Whoever reads the stream gets the error. Until then it must not bring the process down.
    stream.on("error", () => {});
    engine.ledger
      .change(id, ({ run }) => hasEnded(run.status))
      .then(
        (ended) => ended && stream.push(null),
        (error) => stream.destroy(error),
      );
    return stream;
  }

  async retry(id: string, options: RetryOptions): Promise<void> {
    checkOptions("retry()", options, { ...SIGNED, repeatEffect: Flag.optional() });
    return this.#open.ledger.change(id, (change) => retry(change, options));
  }

  async cancel(id: string, options: Signed): Promise<void> {
    const by = signer("cancel()", options);
    return this.#open.ledger.change(id, (change) => cancel(this.#engine, change, by));
  }

  /** Lets a run that is held after a restore go on from where the backup has it. Check first what it did since. */
  async release(id: string, options: Signed): Promise<void> {
    const by = signer("release()", options);
    return this.#open.ledger.change(id, (change) => release(change, by));
  }

  /** Reminds those whom a request waits for. */
  async nudge(requestId: string, options: Signed): Promise<void> {
    return steward(this.#open, requestId, nudge(signer("nudge()", options)));
  }

  /** An approver lets someone else answer this request in their name. The two share one vote. */
  async handOver(requestId: string, options: Signed & { to: string }): Promise<void> {
    checkOptions("handOver()", options, { ...SIGNED, to: Name });
    return steward(this.#open, requestId, handOver(options.by, options.to));
  }

  /** Gives the request's current stage other approvers. */
  async reassign(requestId: string, options: Signed & { to: string[] }): Promise<void> {
    checkOptions("reassign()", options, { ...SIGNED, to: Texts });
    return steward(this.#open, requestId, reassign(options.by, options.to));
  }

  /** Puts an open request under today's settings, and voids its approvals so far. */
  async applyPolicy(requestId: string, options: Signed): Promise<void> {
    return steward(this.#open, requestId, applyPolicy(signer("applyPolicy()", options)));
  }

  /** Names who answers for `principal` until a time. With no stand-in, ends that. */
  async setStandIn(principal: string, named?: { standIn: string; until: Date }): Promise<void> {
    checkArgument("setStandIn()", "person", principal, Name);
    if (named) checkOptions("setStandIn()", named, { standIn: Name, until: z.date() });
    return nameStandIn(this.#open, principal, named && { ...named, until: named.until.getTime() });
  }

  checkpoints(id: string): Promise<CheckpointSummary[]> {
    return this.#open.ledger.change(id, ({ store, run }) => describeCheckpoints(store, run));
  }

  /** What each step was given and did, in the order in which they finished. The unfinished ones come last. */
  async steps(id: string): Promise<Step[]> {
    const { ledger } = this.#open;
    // The ledger weighs a run when it lets go of it, which has to be after all this has been read.
    return ledger.keepInMemory(id, async () => {
      const { run, store } = await ledger.change(id, (change) => change);
      return describeSteps(store, run);
    });
  }

  /** Starts a new run from a checkpoint of this one, which is cancelled if it is still open. */
  async resume(id: string, options: ResumeOptions): Promise<{ id: string }> {
    checkOptions("resume()", options, {
      ...SIGNED,
      from: CheckedLater,
      repeatEffects: Flag.optional(),
      state: CheckedLater,
    });
    return this.#open.ledger.change(id, async (change) => {
      const child = await resume(this.#engine, change, options);
      return { id: child.run.id };
    });
  }

  audit(id: string): Promise<AuditEntry[]> {
    return this.#open.ledger.change(id, ({ store }) => auditOf(store.db, id));
  }

  /** The record as lines of JSON: all of it, one run's, or that of the runs active in a period. */
  exportAudit(scope?: { run?: string; from?: Date; to?: Date }): AsyncIterable<string> {
    if (scope)
      checkOptions("exportAudit()", scope, {
        run: Text.optional(),
        from: z.date().optional(),
        to: z.date().optional(),
      });
    return exportAudit(
      this.#open.db,
      scope && { run: scope.run, from: scope.from?.getTime(), to: scope.to?.getTime() },
    );
  }

  /** Checks every chain, and with a seal that was kept elsewhere, that nothing before it was cut off or rewritten. */
  async verifyAudit(options: { seal?: string } = {}): Promise<Verification> {
    checkOptions("verifyAudit()", options, { seal: Text.optional() });
    return verifyDatabase(this.#open.db, options.seal);
  }

  /** Seals the record now. Keep the token outside the database. */
  sealAudit(): Promise<string | undefined> {
    return sealRuns(this.#open.db, this.#open.clock);
  }

  /** Erases the content of ended runs for good. Their audit chains stay verifiable. */
  async forget(ids: string[], options: Signed): Promise<void> {
    checkArgument("forget()", "ids", ids, Texts);
    await forgetRuns(this.#open, ids, signer("forget()", options));
  }

  /** Running steps get a grace period. What is left goes on at the next open. */
  async close(options: { grace?: Duration } = {}): Promise<void> {
    checkOptions("close()", options, { grace: CheckedLater });
    return this.#engine.close(milliseconds(options.grace ?? "10s"));
  }

  get #open(): Engine {
    if (this.#engine.isClosed) throw new CountersignError("closed", "The runtime has been closed.");
    return this.#engine;
  }

  #view(id: string, { unlessRunning }: { unlessRunning: boolean }): Promise<RunView | undefined> {
    return this.#open.ledger.change(id, async (change) => {
      const unsaved = this.#engine.driver.unsaved.get(id);
      const stall = unsaved === undefined ? undefined : diagnose(unsaved).stall;
      if (unlessRunning && !stall && change.run.status === "running") return undefined;
      const summary = summarise(stall ? { ...change.run, status: "stalled", stall } : change.run);
      if (isForgotten(change.run)) return { ...summary, requests: [], outputs: [] };
      try {
        const outputs = storable((await change.checkpoint()).outputs) as Json[];
        const requests = hasEnded(summary.status) ? [] : await describeOpenRequests(change);
        return Object.assign(summary, { requests, outputs });
      } catch (error) {
        if (!(error instanceof Damaged) || hasEnded(summary.status)) throw error;
        change.stall({ cause: error.code, message: error.message });
        return { ...summarise(change.run), requests: [], outputs: [] };
      }
    });
  }
}

function signer(call: string, options: Signed): string {
  checkOptions(call, options, SIGNED);
  return options.by;
}
